#pragma once

#include <memory>

#include "roost/config/settings.h"
#include "roost/store/events.h"
#include "roost/store/record.h"
#include "roost/store/status.h"

namespace roost::agents {

/// One look at a pane.
struct Screen {
    std::string title;
    std::string text; ///< the visible rows, without colours
    int cursor_x = 0;
    int cursor_y = 0;
    Time output = 0; ///< when the pane last printed; zero if it has not
};

/// An adapter's rules for telling states, ready to use. Shared by the agents that use the adapter.
struct Rules;
std::shared_ptr<const Rules> rules_for(const config::Settings& settings, const store::Record& record);

// The state machine: from a status and one piece of evidence to the next status. It counts `turns` and sets `since`.

/// A process has been started; `resumed` if it continues the conversation, `prompted` if it was given a turn.
store::Status after_launch(store::Status status, const Rules& rules, bool resumed, bool prompted, Time time);

/// The agent reported something, by a hook or `roost emit`. Events arrive once each, in order.
store::Status after_event(store::Status status, const Rules& rules, const store::Event& event);

/// The pane was looked at. This comes at each look while its output is recent, and whenever `next_look` says.
store::Status after_screen(store::Status status, const Rules& rules, const Screen& screen, Time time);

/// When time alone could change the state, as when output has stopped; zero if it could not.
Time next_look(const store::Status& status, const Rules& rules, const Screen& screen);

/// How a process came to be gone.
struct Ending {
    enum class Cause { exited, pane_closed, server_lost, not_started };

    Cause cause = Cause::exited;
    int status = 0;     ///< with `exited`: the code, or 128 plus the signal
    std::string detail; ///< its last line of output, or why it did not start
};

/// `status.closing`, if set, decides the state: the process ended because roost asked it to.
store::Status after_ending(store::Status status, const Ending& ending, Time time);

} // namespace roost::agents
