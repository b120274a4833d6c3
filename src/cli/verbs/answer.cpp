#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/turns.h"

namespace roost::cli::answer_verb {

Exit run(const Arguments& arguments) {
    fleet::answer(fleet::resolve_id(arguments.value("ID")), join(arguments.values("CHOICE"), " "));
    return Exit::done;
}

Verb describe() {
    return {.summary = "Reply to an agent's question",
            .details = "`roost status ID` lists the choices. `y` takes the first that allows, and `n` the first that "
                       "refuses. What the question would not take is refused, and no key is pressed.",
            .parameters = {{"ID", "An agent's id, or the start of one"},
                           {"CHOICE...", "A number, y, n, esc, a choice's label, or your own words"}},
            .example = "roost answer fix-login y\nroost answer fix-login 2",
            .run = run};
}

const RegisteredVerb registered({"answer", Topic::talk, describe});

} // namespace roost::cli::answer_verb
