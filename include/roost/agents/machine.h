#pragma once

#include <memory>

#include "roost/agents/screen.h"
#include "roost/store/events.h"
#include "roost/store/record.h"
#include "roost/store/status.h"

namespace roost::agents {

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

/// What roost is about to type at it. A `line` follows a `turn`, for a program that may take each line as one.
enum class Typing { turn, line, answer, interrupt };
store::Status after_typing(store::Status status, const Rules& rules, Typing typing, Time time);

/// Whether it has nothing more to say until it is given something. A background task does not count.
bool turn_is_over(const store::Status& status);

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
