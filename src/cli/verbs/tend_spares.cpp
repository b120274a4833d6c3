#include <thread>

#include "roost/cli/verb.h"
#include "roost/fleet/claim.h"
#include "roost/util/platform.h"
#include "roost/workspace/spare_stock.h"

namespace roost::cli::tend_spares_verb {

/// Even at low priority a checkout contends for the disk, so starts that are under way get a while to finish.
void yield_to_starts() {
    for (int round = 0; round < 100 && !fleet::claimed_ids().empty(); ++round) {
        std::this_thread::sleep_for(100ms);
    }
}

Exit run(const Arguments&) {
    fleet::settle_abandoned_starts(terminal_console());
    if (list_dir(workspace::spare_orders_dir()).empty()) {
        return Exit::done;
    }
    platform::lower_priority();
    yield_to_starts();
    if (const Strings problems = workspace::tend_spares(); !problems.empty()) {
        throw Error("cannot keep a spare checkout: " + join(problems, "; "));
    }
    return Exit::done;
}

Verb describe() {
    return {.run = run};
}

const RegisteredVerb registered({"tend-spares", Topic::internal, describe});

} // namespace roost::cli::tend_spares_verb
