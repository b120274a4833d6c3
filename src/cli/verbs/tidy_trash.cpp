#include "roost/cli/verb.h"
#include "roost/fleet/trash.h"

namespace roost::cli::tidy_trash_verb {

Exit run(const Arguments& /*arguments*/) {
    fleet::tidy_trash(terminal_console());
    return Exit::done;
}

Verb describe() {
    return {.run = run};
}

const RegisteredVerb registered({"tidy-trash", Topic::internal, describe});

} // namespace roost::cli::tidy_trash_verb
