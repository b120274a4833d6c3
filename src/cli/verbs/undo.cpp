#include "roost/cli/verb.h"
#include "roost/fleet/removal.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::cli::undo_verb {

Exit run(const Arguments& arguments) {
    const Strings ids = fleet::undo(arguments.value("ID"), terminal_console());
    if (arguments.has("--json")) {
        print_json(ids);
        return Exit::done;
    }
    for (const std::string& id : ids) {
        print_line("brought back " + id);
    }
    std::fflush(stdout);
    terminal_console().note(formatted("`roost resume {}` starts it again.", ids.size() == 1 ? ids[0] : "ID"));
    return Exit::done;
}

Verb describe() {
    return {.summary = "Bring back a removed agent, or the whole last removal",
            .details = "Restores the branch, the tree with its ignored files, and the record. Disposable folders do "
                       "not come back. Nothing that has since taken one of the names is overwritten.",
            .parameters = {{"[ID]", "An agent in `roost trash`, a unique prefix, or an entry's name"},
                           {"--json", json_help}},
            .example = "roost undo fix-login",
            .run = run};
}

const RegisteredVerb registered({"undo", Topic::finish, describe});

} // namespace roost::cli::undo_verb
