#include <fmt/format.h>

#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/forge/forge.h"
#include "roost/ipc/client.h"
#include "roost/store/table.h"
#include "roost/util/json.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"

namespace roost::cli {
namespace {

std::string describe_changes(const store::Insights& insights) {
    Strings parts;
    if (insights.added != 0 || insights.removed != 0) {
        parts.push_back(fmt::format("+{} -{}", insights.added, insights.removed));
    }
    if (insights.ahead != 0 || insights.behind != 0) {
        parts.push_back(fmt::format("{} ahead, {} behind", count_of(insights.ahead, "commit"), insights.behind));
    }
    if (insights.dirty) {
        parts.emplace_back("uncommitted work");
    }
    return join(parts, "; ");
}

void show(const store::AgentView& agent) {
    const auto row = [](std::string_view label, std::string_view text, Colour colour = Colour::plain) {
        for (const std::string& line : split(printable(trim(text)), '\n')) {
            print(fmt::format("{} {}\n", paint(fmt::format("{:<12}", std::exchange(label, "")), Colour::dim),
                              paint(line, colour)));
        }
    };
    row("id", agent.id + (agent.pinned ? " (pinned)" : "") + (agent.managed ? "" : " (unmanaged)"), Colour::bold);
    row("state",
        fmt::format("{} for {}: {}", store::name_of(agent.state), format_age(now() - agent.since), agent.evidence),
        store::colour_of(agent.state));
    row("question", agent.question, Colour::yellow);
    for (std::size_t index = 0; index < agent.choices.size(); ++index) {
        row(index == 0 ? "choices" : "", fmt::format("{}. {}", index + 1, agent.choices[index]));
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
        row("request", fmt::format("#{} {} {}", request.number, request.standing, request.url));
    }
    row("port", agent.port == 0 ? "" : std::to_string(agent.port));
    row("pane", agent.pane);
    row("conversation", agent.conversation);
    row("record", show_path(agent.record));
}

Exit run(const Arguments& arguments) {
    const store::AgentView agent = ipc::get_agent(fleet::resolve_id(arguments.value("ID")));
    ipc::open_stream("look", {{"forge", forge::credentials()}});
    arguments.has("--json") ? print_json(agent) : show(agent);
    return Exit::done;
}

Verb describe() {
    return {.summary = "Show one agent, with the evidence for its state",
            .parameters = {{"[ID]", id_help}, {"--json", json_help}},
            .example = "roost status fix-login",
            .run = run};
}

const RegisteredVerb registered({"status", Topic::watch, describe});

} // namespace
} // namespace roost::cli
