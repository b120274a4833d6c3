#pragma once

#include "roost/config/settings.h"
#include "roost/git/repository.h"

namespace roost::workspace {

/// Holds one file for each repository that wants spares.
fs::path spare_orders_dir();

/// Notes that `tree` was just made from `revision`, so that spares follow it for a week.
/// Returns whether `tend_spares` has anything to do for this repository.
bool order_spares(const git::Repository& repository, const config::Settings& settings, const std::string& revision,
                  const fs::path& tree);

/// Builds, replaces and drops spares until each order is met. Slow. Returns what went wrong.
Strings tend_spares();

} // namespace roost::workspace
