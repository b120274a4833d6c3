#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/turns.h"

namespace roost::cli::interrupt_verb {

Exit run(const Arguments& arguments) {
    const std::string id = fleet::resolve_id(arguments.value("ID"));
    if (!fleet::interrupt(id)) {
        terminal_console().note(id + " is idle, so no key was pressed.");
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Stop an agent's turn, as Esc would",
            .details = "The agent and its conversation stay. A shell or a command gets Ctrl-C.",
            .parameters = {{"[ID]", id_help}},
            .example = "roost interrupt fix-login",
            .run = run};
}

const RegisteredVerb registered({"interrupt", Topic::talk, describe});

} // namespace roost::cli::interrupt_verb
