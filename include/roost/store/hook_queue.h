#pragma once

#include "roost/store/hook_call.h"

// Hook calls wait on disk until they have run, so that they outlast the daemon. There are a few lanes, each served by
// one process at a time. All of an agent's waiting calls are in one lane, in order.
namespace roost::store {

/// Returns the lane that now needs serving.
std::string queue_hook_call(const HookCall& call);

Strings lanes_with_hook_calls();

/// Hands over the lane's calls until none is left. Returns at once if another process is doing so.
void serve_hook_lane(const std::string& lane, const std::function<void(const HookCall&)>& run);

} // namespace roost::store
