#pragma once

#include "roost/config/settings.h"

namespace roost::config {

/// The events that have hooks, which are also the names of their folders.
Strings hook_events();

/// The user's and an allowed project's files for this event, in name order. Hidden files and editors' backups are left
/// out; files that cannot be run are not, so that the user hears of them.
std::vector<fs::path> find_hooks(const Settings& settings, std::string_view event);

/// Whether the hook is one that roost waits for.
bool is_sync_hook(const fs::path& hook);

} // namespace roost::config
