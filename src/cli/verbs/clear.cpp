#include "roost/cli/removing.h"

namespace roost::cli::clear_verb {

Exit run(const Arguments& arguments) {
    return plan_and_remove(fleet::RemovalRequest::Kind::clear, arguments);
}

Verb describe() {
    return {.summary = "Remove every finished agent, keeping unlanded branches",
            .details = "Each agent that is done, failed or stopped loses its record and its tree, unless it is pinned. "
                       "Its branch goes only if it has landed. A tree with uncommitted work stays, and its record with "
                       "it. `roost undo` brings back what went.",
            .parameters = removal_parameters(),
            .example = "roost clear",
            .run = run};
}

const RegisteredVerb registered({"clear", Topic::finish, describe});

} // namespace roost::cli::clear_verb
