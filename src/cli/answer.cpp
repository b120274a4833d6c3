#include "roost/cli/answer.h"

#include "roost/agents/question.h"
#include "roost/fleet/turns.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::cli {

Exit print_result(const std::string& id, Duration timeout, bool json) {
    terminal_console().progress(formatted("waiting for {}; Ctrl-C leaves it at work", id));
    const fleet::Result result = fleet::await_result(id, timeout);
    terminal_console().progress("");
    const store::AgentView& agent = result.agent;
    const bool asks = agent.state == store::State::waiting;
    if (json) {
        Json object = agent;
        object["answer"] = asks ? Json() : Json(result.answer);
        object["error"] = result.failure.empty() ? Json() : Json(result.failure);
        print_json(object);
    } else if (asks) {
        print_line(agent.question + (agent.choices.empty() ? "" : "\n" + agents::list_choices(agent.choices)));
        terminal_console().note(formatted("{0} is asking. Reply with `roost answer {0} CHOICE`.", id));
    } else if (!result.answer.empty()) {
        print_line(result.answer);
    }
    if (!result.failure.empty()) {
        throw Error(formatted("{}: {}", id, result.failure), formatted("See what happened with `roost logs {}`.", id));
    }
    return asks ? Exit::blocked : Exit::done;
}

} // namespace roost::cli
