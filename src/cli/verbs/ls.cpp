#include "roost/cli/selection.h"
#include "roost/forge/forge.h"
#include "roost/ipc/client.h"
#include "roost/store/table.h"
#include "roost/util/json.h"

namespace roost::cli::ls_verb {

Json with_warnings_shown(Json reply) {
    for (const Json& problem : reply.at("damaged")) {
        terminal_console().warn(problem);
    }
    return reply;
}

void print_table(const std::string& table, const char* if_empty) {
    table.empty() ? terminal_console().note(if_empty) : print(table);
}

/// The daemon's own text, unparsed.
void print_everyone_as_json(const Json& request) {
    const std::string reply = ipc::call_for_text("list", request);
    const std::size_t agents = reply.find(R"(,"agents":[)");
    with_warnings_shown(ipc::parse_reply(agents == std::string::npos ? reply : reply.substr(0, agents) + "}"));
    const std::size_t array = reply.find('[', agents);
    print_json_text(std::string_view(reply).substr(array, reply.size() - 1 - array));
}

void print_some(const Json& request, const fleet::Filter& filter, bool json) {
    const auto agents = fleet::filter_agents(with_warnings_shown(ipc::call("list", request)).at("agents"), filter);
    if (json) {
        return print_json(agents);
    }
    std::vector<const store::AgentView*> views;
    std::ranges::transform(agents, std::back_inserter(views), [](const store::AgentView& agent) { return &agent; });
    print_table(views.empty() ? "" : format_table(store::agent_table(views, now())), "No agent matches.");
}

Exit run(const Arguments& arguments) {
    const Page page = stdout_page();
    const Json request{{"forge", forge::credentials()}, {"width", page.width}, {"colour", page.colour}};
    if (const auto filter = filter_of(arguments)) {
        print_some(request, *filter, arguments.has("--json"));
    } else if (arguments.has("--json")) {
        print_everyone_as_json(request);
    } else {
        print_table(with_warnings_shown(ipc::call("table", request)).at("table"),
                    "No agents. Start one with: roost new 'your task'");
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

} // namespace roost::cli::ls_verb
