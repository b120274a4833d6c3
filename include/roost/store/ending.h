#pragma once

#include "roost/store/record.h"
#include "roost/store/status.h"

namespace roost::store {

/// Whether the record says that the agent has ended just when its status does.
bool ending_agrees(const Record& record, const Status& status);

/// Fills in the end and the turns of a finished agent. For one that runs again, clears all the closing figures.
void note_ending(Record& record, const Status& status);

} // namespace roost::store
