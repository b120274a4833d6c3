#pragma once

// Reading an agent's pane by its adapter's patterns.

#include "roost/config/adapter.h"
#include "roost/util/clock.h"
#include "roost/util/pattern.h"

namespace roost::agents {

/// One look at a pane.
struct Screen {
    std::string title;
    std::string text; ///< the visible rows, without colours
    int cursor_x = 0;
    int cursor_y = 0;
    Time output = 0; ///< when the pane last printed; zero if it has not
};

/// Patterns of which any one may match.
class AnyOf {
public:
    AnyOf() = default;
    explicit AnyOf(const Strings& sources) : m_patterns(sources.begin(), sources.end()) {}

    explicit operator bool() const { return !m_patterns.empty(); }
    bool matches(const std::string& text) const;

    /// The first match's first group; empty if there is none.
    std::string find(const std::string& text) const;

private:
    std::vector<Pattern> m_patterns;
};

/// An adapter's rules for telling states, ready to use. Shared by the agents that use the adapter.
struct Rules {
    Rules() = default;
    explicit Rules(const config::Adapter& source);

    config::Adapter adapter;
    bool is_command = false;     ///< it works until it ends, however quiet it is
    bool awaits_history = false; ///< this launch is not ready until `loaded` matches
    AnyOf input, empty, loaded, restarts, working, background, waiting, interrupted, error, subject, free_text;

    bool reads_screen() const { return input || working || waiting; }
};

/// What patterns are matched against: the rows without trailing blanks, then a row `title: TITLE`.
std::string page_of(const Screen& screen);

struct Reading {
    bool question = false;
    bool input = false; ///< the input box shows
    bool working = false;
    bool background = false;
};

Reading read_page(const Rules& rules, const std::string& page);

/// Rows with colours, as plain text without the faint parts: those are hints and suggestions, not a person's typing.
std::string without_faint(std::string_view coloured);

/// Whether something is typed and not sent. `screen.text` should be `without_faint`.
/// With no `empty` pattern, that is text before the cursor which does not end like a prompt.
bool holds_draft(const Rules& rules, const Screen& screen);

} // namespace roost::agents
