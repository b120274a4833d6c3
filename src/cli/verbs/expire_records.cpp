#include "roost/cli/verb.h"
#include "roost/fleet/records.h"

namespace roost::cli::expire_records_verb {

Exit run(const Arguments& /*given*/) {
    fleet::expire_records(terminal_console());
    return Exit::done;
}

Verb describe() {
    return {.run = run};
}

const RegisteredVerb registered({"expire-records", Topic::internal, describe});

} // namespace roost::cli::expire_records_verb
