#include "roost/cli/removing.h"

namespace roost::cli::sweep_verb {

Exit run(const Arguments& arguments) {
    return plan_and_remove(fleet::RemovalRequest::Kind::sweep, arguments);
}

Verb describe() {
    return {.summary = "Remove the agents whose work has landed",
            .details = "Fetches, then lists the finished, idle and parked agents whose branch was merged, squashed or "
                       "rebased onto the main branch, whose request ended, or whose branch is gone from origin. Pinned "
                       "and watched agents are passed over. A tree with uncommitted work stays, and so does a branch "
                       "with commits found nowhere else. `roost undo` brings back what went.",
            .parameters = removal_parameters(),
            .example = "roost sweep --dry-run",
            .run = run};
}

const RegisteredVerb registered({"sweep", Topic::finish, describe});

} // namespace roost::cli::sweep_verb
