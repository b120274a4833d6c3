#pragma once

#include "roost/config/settings.h"
#include "roost/store/hook_call.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// Runs before each launch: writes the config snapshot, then runs the `session_start` hooks named `sync-*`.
/// Throws if one fails or passes its time limit, which refuses the start.
void before_launch(const config::Settings& settings, const store::Record& record, bool resumed, Console& console);

/// Logs `tree_removed` and runs its hooks, waiting only for those named `sync-*`. Never throws.
/// The record's folder may already be in the trash.
void after_tree_removed(const config::Settings& settings, const store::Record& record);

/// Runs the event's hooks in name order, less those that one of the two above has waited for. Failures go to
/// `session.log`. Never throws.
void run_background_hooks(const store::HookCall& call);

} // namespace roost::fleet
