#include "roost/cli/verb.h"
#include "roost/fleet/hooks.h"

namespace roost::cli {
namespace {

Exit run(const Arguments& given) {
    fleet::run_background_hooks({given.value("EVENT"), given.value("ID"), given.value("TIME"), given.value("DETAILS")});
    return Exit::done;
}

Verb describe() {
    return {.parameters = {{"EVENT"}, {"ID"}, {"TIME"}, {"DETAILS"}}, .run = run};
}

const RegisteredVerb registered({"run-hooks", Topic::internal, describe});

} // namespace
} // namespace roost::cli
