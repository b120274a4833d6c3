#include "roost/cli/verb.h"
#include "roost/fleet/records.h"

namespace roost::cli::refresh_records_verb {

Exit run(const Arguments& given) {
    return fleet::refresh_records(given.values("ID"), terminal_console()) ? Exit::done : Exit::failed;
}

Verb describe() {
    return {.parameters = {{"ID..."}}, .run = run};
}

const RegisteredVerb registered({"refresh-records", Topic::internal, describe});

} // namespace roost::cli::refresh_records_verb
