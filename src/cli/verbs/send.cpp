#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/turns.h"

namespace roost::cli::send_verb {

Exit run(const Arguments& arguments) {
    const std::string text = arguments.text_or_file("TEXT");
    fleet::send(fleet::resolve_id(arguments.value("ID")), text, terminal_console());
    return Exit::done;
}

Verb describe() {
    return {.summary = "Give an agent its next turn",
            .details = "The turn is delivered once, or the command fails and says why. A parked agent is resumed "
                       "first, and a working one takes the turn as it would from the keyboard. Exits 2, having typed "
                       "nothing, if the agent is asking a question or someone has a draft in its input box.",
            .parameters = {{"ID", "An agent's id, or the start of one"},
                           {"[TEXT]", "The turn"},
                           {"--file FILE", "Read the turn from a file, or from stdin for -"}},
            .example = "roost send fix-login 'Now add a test' && roost result fix-login",
            .run = run};
}

const RegisteredVerb registered({"send", Topic::talk, describe});

} // namespace roost::cli::send_verb
