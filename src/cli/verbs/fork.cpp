#include "roost/fleet/fork.h"
#include "roost/cli/verb.h"
#include "roost/fleet/attach.h"
#include "roost/fleet/lookup.h"
#include "roost/util/json.h"

namespace roost::cli::fork_verb {

Exit run(const Arguments& arguments) {
    const store::AgentView copy = fleet::fork({.source = fleet::resolve_id(arguments.value("ID")),
                                               .task = arguments.text_or_file("TASK"),
                                               .name = arguments.value("--name"),
                                               .same_folder = arguments.has("--no-worktree")},
                                              terminal_console());
    arguments.has("--json") ? print_json(copy) : print_line(copy.id);
    if (arguments.has("--attach")) {
        fleet::attach(copy.id, terminal_console());
    }
    return Exit::done;
}

Verb describe() {
    return {
        .summary = "Start another agent on a copy of a conversation",
        .details =
            "Prints the copy's id. If the agent has a tree, the copy gets its own, with the same commits and "
            "uncommitted files. A copy of codex or opencode shares the folder instead. The original is left as it is.",
        .parameters = {{"[ID]", id_help},
                       {"[TASK]", "The copy's next turn"},
                       {"--file FILE", "Read that turn from a file, or from stdin for -"},
                       {"--name NAME", "The copy's id"},
                       {"--no-worktree", "Work in the original's folder"},
                       {"--attach", "Go to it once it runs"},
                       {"--json", json_help}},
        .example = "roost fork fix-login 'Try it with a cookie instead'",
        .run = run};
}

const RegisteredVerb registered({"fork", Topic::start, describe});

} // namespace roost::cli::fork_verb
