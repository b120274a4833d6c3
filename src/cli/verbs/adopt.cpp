#include "roost/fleet/adopt.h"

#include "roost/cli/verb.h"
#include "roost/util/console.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::cli::adopt_verb {

Exit run(const Arguments& arguments) {
    const std::string target = arguments.has("PATH|PANE") ? arguments.value("PATH|PANE") : ".";
    const std::string name = arguments.value("--name");
    if (target.starts_with('%') && parse_integer(target.substr(1))) {
        const store::AgentView agent = fleet::adopt_pane(target, name, arguments.value("--agent"));
        terminal_console().note(formatted("Tracking {} in the pane {}.", agent.agent, target));
        print_line(agent.id);
    } else {
        const store::Record record = fleet::adopt_tree(expand_home(target), name, arguments.value("--agent"));
        terminal_console().note(formatted("{0} is the tree of {1}. `roost resume {1}` starts an agent there.",
                                          show_path(record.tree->path), record.id));
        print_line(record.id);
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Take in a git worktree or a tmux pane that was made by hand",
            .details =
                "Prints its id. It is listed under its project as unmanaged, and roost never deletes its tree or "
                "its branch.",
            .parameters = {{"[PATH|PANE]", "A linked worktree, or a pane's id such as %12. Default: this folder"},
                           {"--name NAME", "Its id. Default: the folder's name"},
                           {"--agent NAME", "Its agent program. Default for a pane: the one that runs in it"}},
            .example = "roost adopt ../app-hotfix\nroost adopt %12 --name review",
            .run = run};
}

const RegisteredVerb registered({"adopt", Topic::start, describe});

} // namespace roost::cli::adopt_verb
