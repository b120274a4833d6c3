#pragma once

#include "roost/store/record.h"
#include "roost/store/status.h"

namespace roost::store {

/// Whether the record may expire, its branch aside: the agent finished more than `retention_days` ago, is not pinned,
/// and has no tree left. Zero days is never.
bool is_past_retention(const Record& record, const Status& status, std::int64_t retention_days, Time time);

} // namespace roost::store
