#pragma once

#include <map>

#include "roost/store/status.h"

namespace roost::daemon {

using StateCounts = std::map<store::State, int>;

/// The text of `#{roost_status}`: empty with no agents. With `styled`, those who wait stand out in a tmux format.
std::string status_text(const StateCounts& counts, bool styled);

} // namespace roost::daemon
