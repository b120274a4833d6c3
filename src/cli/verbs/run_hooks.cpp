#include "roost/cli/verb.h"
#include "roost/fleet/hooks.h"
#include "roost/store/hook_queue.h"

namespace roost::cli::run_hooks_verb {

Exit run_one(const Arguments& given) {
    fleet::run_background_hooks({given.value("EVENT"), given.value("ID"), given.value("TIME"), given.value("DETAILS")});
    return Exit::done;
}

Exit run_queued(const Arguments& given) {
    store::serve_hook_lane(given.value("LANE"), fleet::run_background_hooks);
    return Exit::done;
}

Verb describe_one() {
    return {.parameters = {{"EVENT"}, {"ID"}, {"TIME"}, {"DETAILS"}}, .run = run_one};
}

Verb describe_queued() {
    return {.parameters = {{"LANE"}}, .run = run_queued};
}

const RegisteredVerb one({"run-hooks", Topic::internal, describe_one});
const RegisteredVerb queued({"run-queued-hooks", Topic::internal, describe_queued});

} // namespace roost::cli::run_hooks_verb
