#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/forge/forge.h"
#include "roost/ipc/client.h"
#include "roost/store/table.h"
#include "roost/util/json.h"

namespace roost::cli {
namespace {

Exit run(const Arguments& arguments) {
    const Json reply = ipc::call("list", {{"forge", forge::credentials()}});
    const auto agents = fleet::filter_agents(reply.at("agents"), {.dir = arguments.value("--dir"),
                                                                  .project = arguments.value("--project"),
                                                                  .group = arguments.value("--group")});
    for (const Json& problem : reply.at("damaged")) {
        terminal_console().warn(problem);
    }
    if (arguments.has("--json")) {
        print_json(agents);
    } else if (agents.empty()) {
        terminal_console().note("No agents. Start one with: roost new 'your task'");
    } else {
        print(format_table(store::agent_table(agents, now())));
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "List the agents",
            .details = "Children stand under their parent. After the tree, * marks uncommitted work and ! a clash with "
                       "another agent or the main branch.",
            .parameters = {{"--dir DIR", "Only those of this folder or its repository"},
                           {"--project NAME", "Only those of this project, by name or path"},
                           {"--group NAME", "Only those of the projects in this group"},
                           {"--json", json_help}},
            .example = "roost ls --project app",
            .run = run};
}

const RegisteredVerb registered({"ls", Topic::watch, describe});

} // namespace
} // namespace roost::cli
