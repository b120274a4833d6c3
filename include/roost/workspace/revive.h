#pragma once

#include "roost/util/console.h"
#include "roost/workspace/trash.h"

namespace roost::workspace {

/// Puts back what the entry took, and drops it. Throws, with the entry still in the trash, if something else has taken
/// one of its names. Hold `lock_removals`.
void revive(TrashEntry entry, Console& console);

/// Finishes or rolls back whatever a dead command left half done. Hold `lock_removals`. Returns the agents' ids.
Strings finish_interrupted(Console& console);

} // namespace roost::workspace
