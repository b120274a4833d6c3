#include "roost/fleet/consent.h"

#include "roost/cli/verb.h"

namespace roost::cli::consent_verb {

Exit run(const Arguments& arguments) {
    fleet::show_question(arguments.value("FILE"));
    return Exit::done;
}

Verb describe() {
    return {.parameters = {{"FILE", "Holds the question, and takes the reply"}}, .run = run};
}

const RegisteredVerb registered({"consent", Topic::internal, describe});

} // namespace roost::cli::consent_verb
