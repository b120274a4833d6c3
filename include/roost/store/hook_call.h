#pragma once

#include "roost/store/record.h"
#include "roost/store/status.h"

namespace roost::store {

/// What a hook is told: its four arguments. It is whole in itself, since the record may be gone when the hook runs.
struct HookCall {
    std::string event;
    std::string id;
    std::string time;
    std::string details; ///< a JSON object, short enough for one argument

    Strings arguments() const { return {event, id, time, details}; }
};

HookCall make_hook_call(const std::string& event, const Record& record, const Status& status, bool resumed = false);

/// As much of the agent's record as the call holds: enough for the hook's directory and environment.
Record record_of(const HookCall& call);

} // namespace roost::store
