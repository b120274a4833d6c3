#pragma once

#include "roost/store/view.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// The tmux client and pane that a key was pressed at. Empty fields mean the caller's own.
struct Viewer {
    std::string client;
    std::string pane;
};

enum class Jump { waiting, next, previous, last };

/// The agent whose pane or session the viewer is in; empty if none.
std::string agent_in_view(const Viewer& viewer);

/// The agent to jump to from the viewer's pane. Throws if there is none.
std::string jump_target(Jump jump, const Viewer& viewer = {});

/// Shows the agent, resuming it first if it is parked. Inside tmux this switches the client and returns;
/// outside, it runs `tmux attach` until the person detaches.
void attach(const std::string& id, Console& console, const Viewer& viewer = {});

} // namespace roost::fleet
