#include "roost/store/retention.h"

namespace roost::store {

bool is_past_retention(const Record& record, const Status& status, std::int64_t retention_days, Time time) {
    const Time ended = record.ended != 0 ? record.ended : status.since;
    const bool old = ended != 0 && Duration(time - ended) > retention_days * 24h;
    return retention_days > 0 && old && is_finished(status.state) && !record.pinned &&
           !(record.tree && path_taken(record.tree->path));
}

} // namespace roost::store
