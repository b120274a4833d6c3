#pragma once

#include "roost/store/record.h"

namespace roost::agents {

/// Takes back whatever `trust = true` wrote into an agent program's own files for this record's tree. Never throws.
/// Call it when the tree goes, while the record's folder is still in place.
void forget_trust(const store::Record& record);

} // namespace roost::agents
