#pragma once

#include "roost/agents/machine.h"
#include "roost/agents/question.h"
#include "roost/tmux/protocol.h"

namespace roost::fleet {

/// Held by whoever types at the agent or parks it, so that two never mix.
fs::path keyboard_lock(const std::string& id);

/// Looks at a live agent's pane and types at it. Each call throws if the agent's process has ended.
class Keyboard {
public:
    struct Look {

        agents::Reading reading;
        agents::Question question; ///< empty unless one shows
        bool draft = false;
        bool collects_lines = false; ///< its terminal is in canonical mode
        bool reprints = false;       ///< and at Ctrl-R shows the unsent line on a row of its own
    };

    explicit Keyboard(const std::string& id);

    const std::string& id() const { return m_id; }
    const agents::Rules& rules() const { return *m_rules; }

    Look look() const;

    /// Looks until `wanted` holds; nothing if it does not within `patience`.
    std::optional<Look> await(const std::function<bool(const Look&)>& wanted, Duration patience) const;

    /// Keys by their tmux names, one at a time.
    void press(const Strings& keys) const;

    /// Text, pasted in the way that the program reads it, and not yet sent.
    void type(const std::string& text, const Look& look) const;

    /// Tells the state machine what the next keys are for. That comes first, since the agent may reply at once.
    void announce(agents::Typing typing, std::size_t lines = 1) const;

    /// Takes the Esc of an interrupt out of the line that a terminal is collecting. Returns the look after that.
    Look without_escape(const Look& seen) const;

private:
    std::string m_id;
    store::Place m_place;
    std::shared_ptr<const agents::Rules> m_rules;

    /// Runs the line if the pane is still alive and the agent's: pasting into a dead pane crashes tmux.
    std::string while_alive(const tmux::Line& line, tmux::Line first = {}) const;
};

} // namespace roost::fleet
