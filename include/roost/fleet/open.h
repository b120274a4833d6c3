#pragma once

#include "roost/util/console.h"

namespace roost::fleet {

/// Makes sure that the session `PROJECT[:NAME]` or `/a/path[:NAME]` runs, starting, resuming or adopting as needed.
/// Returns its agent's id. `agent` is the program for one that has to be started; empty is the default.
std::string open_session(const std::string& target, const std::string& agent, Console& console);

} // namespace roost::fleet
