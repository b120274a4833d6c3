#pragma once

// What keeps agents that start and remove other agents from running away.

#include "roost/config/settings.h"

namespace roost::fleet {

/// Throws with `Exit::blocked` if one more agent, under `parent` (or none), would pass a limit.
void check_limits(const config::Settings& settings, const std::string& parent);

enum class Act { make_tree, remove_tree, move };

/// Outside an agent's pane this does nothing. Inside, it throws with `Exit::blocked` unless the act is allowed there
/// or a person says yes in tmux. `what` completes "agent X wants to ...". Call it with no lock held.
void require_approval(const config::Settings& settings, Act act, const std::string& what);

} // namespace roost::fleet
