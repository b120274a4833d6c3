#pragma once

#include <deque>

#include "roost/ui/card.h"
#include "roost/ui/editor.h"
#include "roost/ui/list.h"
#include "roost/ui/widgets.h"

namespace roost::ui {

/// A box over the rest: a plan to confirm, an outcome, or the keys.
struct Dialog {
    std::string title;
    Content content;
    Style border = ink::blue;
    std::string verb;                 ///< what `y` does
    std::function<void()> on_confirm; ///< unset: there is nothing to confirm
    Strings subjects;                 ///< the agents that it is about
    int widest = 84;
    bool unasked = false; ///< it may appear while the person types, so no letter closes it
    int top = 0;
};

/// A text being asked for.
struct Entry {
    std::string title;
    std::string placeholder;
    std::string draft; ///< names where its text is kept if it is put aside
    std::function<void(const std::string& text)> on_accept;
    std::function<void()> on_tab; ///< optional
    Strings subjects;
    Editor editor;
};

/// Everything on the dashboard's screen. It does no input or output, so tests can draw it on a grid.
class Board {
public:
    explicit Board(const Agents& agents) : m_agents(agents) {}

    List list;
    Card card;
    Grouping grouping = Grouping::need;
    Editor filter;
    bool filtering = false;
    bool zoomed = false;
    bool loaded = false; ///< the daemon has answered at least once
    bool connected = false;
    std::optional<Entry> entry;
    std::deque<std::shared_ptr<Dialog>> dialogs; ///< the first is on show, once no text is being typed
    Span message;
    Strings running;
    std::int64_t inputs = 0; ///< how many have been handled

    const Agents& agents() const { return m_agents; }

    /// Call it after the agents, the grouping or the filter changed.
    void rearrange() { list.update(m_agents, grouping, filter.text()); }

    Dialog* dialog() const { return entry || filtering || dialogs.empty() ? nullptr : dialogs.front().get(); }

    /// Where the card was last drawn; empty if there was no room.
    Rect card_box() const { return m_card_box; }

    /// `hints` are the keys that apply to the selected agent.
    void draw(Grid& grid, const std::vector<Hint>& hints, Time time);

private:
    const Agents& m_agents;
    Rect m_card_box;

    void draw_header(Grid& grid, Rect row) const;
    void draw_body(Grid& grid, Rect room, Time time);
    void draw_footer(Grid& grid, Rect row, const std::vector<Hint>& hints);
    Line list_title() const;
};

} // namespace roost::ui
