#include "roost/cli/selection.h"
#include "roost/forge/forge.h"
#include "roost/ipc/client.h"
#include "roost/store/table.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"

namespace roost::cli::status_verb {

std::string describe_changes(const store::Insights& insights) {
    Strings parts;
    if (insights.added != 0 || insights.removed != 0) {
        parts.push_back(formatted("+{} -{}", insights.added, insights.removed));
    }
    if (insights.ahead != 0 || insights.behind != 0) {
        parts.push_back(formatted("{} ahead, {} behind", count_of(insights.ahead, "commit"), insights.behind));
    }
    if (insights.dirty) {
        parts.emplace_back("uncommitted work");
    }
    return join(parts, "; ");
}

void show(const store::AgentView& agent) {
    const auto row = [](std::string_view label, std::string_view text, Colour colour = Colour::plain) {
        for (const std::string& line : split(printable(trim(text)), '\n')) {
            print(formatted("{} {}\n", paint(formatted("{:<12}", std::exchange(label, "")), Colour::dim),
                            paint(line, colour)));
        }
    };
    row("id", agent.id + (agent.pinned ? " (pinned)" : "") + (agent.managed ? "" : " (unmanaged)"), Colour::bold);
    row("state",
        formatted("{} for {}: {}", store::name_of(agent.state), format_age(now() - agent.since), agent.evidence),
        store::colour_of(agent.state));
    row("question", agent.question, Colour::yellow);
    for (std::size_t index = 0; index < agent.choices.size(); ++index) {
        row(index == 0 ? "choices" : "", formatted("{}. {}", index + 1, agent.choices[index]));
    }
    row("error", agent.error, Colour::red);
    row("note", agent.caveat);
    row("summary", agent.summary);
    row("task", one_line(agent.task, 400));
    row("agent", agent.agent + (agent.model.empty() ? "" : " (" + agent.model + ")"));
    row("parent", agent.parent);
    row("project", show_path(agent.project));
    row("folder", show_path(agent.dir));
    row("branch", agent.branch + (agent.base.empty() ? "" : " from " + agent.base.substr(0, 10)));
    row("changes", describe_changes(agent.insights));
    row("clashes with", join(agent.insights.conflicts, ", "), Colour::red);
    for (const store::RequestInsight& request : agent.insights.requests) {
        row("request", formatted("#{} {} {}", request.number, request.standing, request.url));
    }
    row("port", agent.port == 0 ? "" : std::to_string(agent.port));
    row("pane", agent.pane);
    row("conversation", agent.conversation);
    row("record", show_path(agent.record));
}

void show_each(const std::vector<store::AgentView>& agents) {
    if (agents.empty()) {
        terminal_console().note("No agent matches.");
    }
    for (const store::AgentView& agent : agents) {
        print(&agent == &agents.front() ? "" : "\n");
        show(agent);
    }
}

Exit run(const Arguments& arguments) {
    const auto filter = filter_of(arguments);
    if (filter && !arguments.has("ID")) {
        const auto agents = fleet::filter_agents(ipc::list_agents(), *filter);
        arguments.has("--json") ? print_json(agents) : show_each(agents);
    } else {
        const store::AgentView agent = ipc::get_agent(fleet::resolve_id(arguments.value("ID")));
        if (filter && fleet::filter_agents({agent}, *filter).empty()) {
            throw Error(formatted("{} does not match: it runs in {}", agent.id, show_path(agent.dir)),
                        formatted("See it with `roost status {}`.", agent.id));
        }
        arguments.has("--json") ? print_json(agent) : show(agent);
    }
    ipc::open_stream("look", {{"forge", forge::credentials()}});
    return Exit::done;
}

Verb describe() {
    return {.summary = "Show one agent, with the evidence for its state",
            .details = "With --dir, --project or --group and no ID it shows each agent that matches, as an array in "
                       "JSON. With an ID too, it exits 1 unless that agent matches.",
            .parameters = {{"[ID]", id_help},
                           {"--dir DIR", "Only those of this folder or its repository"},
                           {"--project NAME", "Only those of this project, by name or path"},
                           {"--group NAME", "Only those of the projects in this group"},
                           {"--json", json_help}},
            .example = "roost status fix-login\nroost status --project app",
            .run = run};
}

const RegisteredVerb registered({"status", Topic::watch, describe});

} // namespace roost::cli::status_verb
