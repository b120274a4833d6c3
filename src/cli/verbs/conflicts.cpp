#include "roost/fleet/conflicts.h"

#include <algorithm>

#include "roost/cli/selection.h"
#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/unicode.h"

namespace roost::cli::conflicts_verb {

Strings chosen_agents(const Arguments& arguments) {
    Strings named;
    std::ranges::transform(arguments.values("ID"), std::back_inserter(named), fleet::resolve_id);
    const fleet::Filter filter = filter_of(arguments).value_or(fleet::Filter{});
    Strings ids;
    for (const store::AgentView& agent : fleet::filter_agents(ipc::list_agents(), filter)) {
        if (agent.host.empty() && (named.empty() || std::ranges::contains(named, agent.id))) {
            ids.push_back(agent.id);
        }
    }
    return ids;
}

Json to_row(const fleet::Conflict& conflict) {
    return {{"agents", Strings{conflict.first, conflict.second}},
            {"files", conflict.files},
            {"main", conflict.with_main},
            {"project", conflict.project.native()}};
}

void print_conflict(const fleet::Conflict& conflict) {
    print(formatted("{} and {} clash in {}\n", paint(conflict.first, Colour::bold),
                    paint(printable(conflict.second), conflict.with_main ? Colour::yellow : Colour::bold),
                    count_of(conflict.files.size(), "file")));
    for (const std::string& file : conflict.files) {
        print_line("  " + file);
    }
}

Exit run(const Arguments& arguments) {
    const std::vector<fleet::Conflict> conflicts = fleet::find_conflicts(chosen_agents(arguments), terminal_console());
    if (arguments.has("--json")) {
        Json rows = Json::array();
        std::ranges::transform(conflicts, std::back_inserter(rows), to_row);
        print_json(rows);
    } else if (conflicts.empty()) {
        terminal_console().note("No clashes.");
    } else {
        std::ranges::for_each(conflicts, print_conflict);
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Say which agents clash with each other or with the main branch",
            .details = "Uncommitted work counts. A clash is what git could not merge: separate edits to one file are "
                       "none. The merges are made in memory, and nothing is changed.",
            .parameters = {{"[ID...]", "Only the clashes of these agents"},
                           {"--dir DIR", "Only in this folder's repository"},
                           {"--project NAME", "Only in this project, by name or path"},
                           {"--group NAME", "Only in the projects of this group"},
                           {"--json", json_help}},
            .example = "roost conflicts",
            .run = run};
}

const RegisteredVerb registered({"conflicts", Topic::review, describe});

} // namespace roost::cli::conflicts_verb
