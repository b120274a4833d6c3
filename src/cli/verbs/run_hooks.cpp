#include "roost/cli/verb.h"
#include "roost/fleet/hooks.h"
#include "roost/fleet/records.h"

namespace roost::cli {
namespace {

Exit run(const Arguments& given) {
    const std::string id = given.value("ID");
    // Before, so that hooks read a current record; after, so that the mirror has their output.
    fleet::refresh_records({id}, terminal_console());
    fleet::run_background_hooks({given.value("EVENT"), id, given.value("TIME"), given.value("DETAILS")});
    fleet::refresh_records({id}, terminal_console());
    return Exit::done;
}

Verb describe() {
    return {.parameters = {{"EVENT"}, {"ID"}, {"TIME"}, {"DETAILS"}}, .run = run};
}

const RegisteredVerb registered({"run-hooks", Topic::internal, describe});

} // namespace
} // namespace roost::cli
