#include "roost/fleet/open.h"

#include "roost/cli/verb.h"
#include "roost/fleet/attach.h"
#include "roost/ipc/client.h"
#include "roost/util/json.h"

namespace roost::cli::open_verb {

Exit run(const Arguments& arguments) {
    const std::string id =
        fleet::open_session(arguments.value("TARGET"), arguments.value("--agent"), terminal_console());
    if (arguments.has("--detach")) {
        arguments.has("--json") ? print_json(ipc::get_agent(id)) : print_line(id);
    } else {
        fleet::attach(id, terminal_console());
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Go to a project's session, starting or resuming it as needed",
            .details =
                "`app` runs in that project's main checkout, `app:fix` in a tree of its own, and `/a/path:s1` in "
                "that folder as it is. A project is known by its folder's name once an agent has run in it. A "
                "worktree made with plain git is adopted.",
            .parameters = {{"TARGET", "PROJECT, PROJECT:NAME, PATH or PATH:NAME"},
                           {"--agent NAME", "The agent program, if the session has to be started"},
                           {"--detach", "Print its id instead of attaching"},
                           {"--json", "With --detach, print the agent as JSON"}},
            .example = "roost open app:fix-login",
            .run = run};
}

const RegisteredVerb registered({"open", Topic::start, describe});

} // namespace roost::cli::open_verb
