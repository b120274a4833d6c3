#pragma once

#include "roost/store/view.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// Delivers one turn exactly once, or throws to say that it did not. Resumes a parked agent first.
/// Never types at a question, and never joins a person's draft: both are `Exit::blocked`.
void send(const std::string& id, const std::string& text, Console& console);

/// Replies to the agent's question with a number, y, n, esc or words. Refuses what the question would not take.
void answer(const std::string& id, const std::string& choice);

/// Stops the turn in progress, as Esc would. False if there was none.
bool interrupt(const std::string& id);

struct Result {
    store::AgentView agent; ///< as it settled: idle, waiting, parked or finished
    std::string answer;     ///< of the last turn; for a command, its output
    std::string failure;    ///< why that turn gave no answer, or why the command failed; empty if all went well
};

/// Waits until the turn in progress, or the one just sent, has ended or met a question.
/// Throws with `Exit::timed_out` after a non-zero `timeout`.
Result await_result(const std::string& id, Duration timeout = 0ms);

} // namespace roost::fleet
