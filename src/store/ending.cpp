#include "roost/store/ending.h"

namespace roost::store {

bool ending_agrees(const Record& record, const Status& status) {
    // A status with no time is missing or damaged, and knows no better.
    return status.since == 0 || is_finished(status.state) == (record.ended != 0);
}

void note_ending(Record& record, const Status& status) {
    if (ending_agrees(record, status)) {
        return;
    }
    const bool finished = is_finished(status.state);
    record.ended = finished ? status.since : 0;
    record.turns = finished ? status.turns : 0;
    record.usage = {};
}

} // namespace roost::store
