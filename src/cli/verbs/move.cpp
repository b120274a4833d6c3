#include "roost/fleet/move.h"

#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::cli::move_verb {

Exit run(const Arguments& arguments) {
    if (arguments.value("--to").empty()) {
        throw Error("move needs --to", "It takes an agent's id, a path, or `new`.", Exit::usage);
    }
    const std::string id = fleet::resolve_id(arguments.value("ID"));
    const auto moved = fleet::move(id, arguments.value("--to"), arguments.has("--wait"), terminal_console());
    terminal_console().note(moved ? formatted("{} goes on in {}.", id, show_path(moved->dir))
                                  : formatted("{} moves as soon as this turn ends. End it now.", id));
    return Exit::done;
}

Verb describe() {
    return {.summary = "Continue an agent's conversation in another tree",
            .details =
                "It keeps its id, and `.roost/plans` is copied along. Other files stay where they are, and a tree "
                "of its own is then listed as `ID-old`. An agent program that cannot resume in another directory "
                "is refused.",
            .parameters = {{"[ID]", id_help},
                           {"--to TARGET", "Another agent's id, a path, or `new` for a new tree from its last commit"},
                           {"--wait", "If it is busy, move it when its turn ends"}},
            .example = "roost move plan-search --to new\nroost move review --to fix-login",
            .run = run};
}

const RegisteredVerb registered({"move", Topic::talk, describe});

} // namespace roost::cli::move_verb
