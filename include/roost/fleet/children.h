#pragma once

#include "roost/fleet/start.h"

namespace roost::fleet {

/// Where a child works.
struct ChildPlace {
    bool own_tree = false;
    std::string beside; ///< else in this agent's directory; empty: its parent's
};

/// Starts a child of the calling agent. Outside an agent's pane it has no parent, and by default starts as `new` would.
store::AgentView start_child(StartRequest request, const ChildPlace& place, Console& console);

} // namespace roost::fleet
