#include "roost/cli/selection.h"
#include "roost/fleet/lifecycle.h"
#include "roost/util/format.h"

namespace roost::cli::park_verb {

Exit run(const Arguments& arguments) {
    arguments.at_most_one_of({"ID", "--idle"});
    Console& console = terminal_console();
    if (arguments.has("--idle")) {
        const Strings parked = fleet::park_idle(console);
        console.note(parked.empty() ? "No agent was parked." : formatted("Parked {}.", join(parked, ", ")));
        return Exit::done;
    }
    for (const std::string& id : ids_or_caller(arguments)) {
        console.progress("parking " + id);
        console.note(formatted("Parked {}.", fleet::park(id).id));
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Close an idle agent's pane, and keep its conversation, tree and last answer",
            .details = "`attach`, `send` and `resume` bring it back. An agent that is busy, or whose program cannot "
                       "resume, is refused.",
            .parameters = {{"[ID...]", id_help}, {"--idle", "Every idle agent that is not pinned or watched"}},
            .example = "roost park fix-login\nroost park --idle",
            .run = run};
}

const RegisteredVerb registered({"park", Topic::talk, describe});

} // namespace roost::cli::park_verb
