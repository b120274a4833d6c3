#include "roost/cli/selection.h"
#include "roost/fleet/lifecycle.h"
#include "roost/util/format.h"

namespace roost::cli::kill_verb {

Exit run(const Arguments& arguments) {
    for (const std::string& id : ids_or_caller(arguments)) {
        terminal_console().progress("ending " + id);
        const store::AgentView agent = fleet::kill(id);
        terminal_console().note(formatted("{} is {}; its files{} and record stay.", id, store::name_of(agent.state),
                                          agent.branch.empty() ? "" : ", branch"));
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "End an agent's process and close its pane",
            .details = "Its process group gets SIGTERM, and SIGKILL after five seconds. No file, branch or record is "
                       "touched, and panes that you opened beside it stay.",
            .parameters = {{"[ID...]", id_help}},
            .example = "roost kill fix-login",
            .run = run};
}

const RegisteredVerb registered({"kill", Topic::finish, describe});

} // namespace roost::cli::kill_verb
