#pragma once

#include "roost/agents/footprint.h"
#include "roost/store/view.h"

namespace roost::fleet {

/// Parks an idle agent. Throws with `Exit::blocked` if that would lose something: its conversation, background work, a
/// draft, or a turn that is being typed. `processes` should be recent.
store::AgentView park_safely(const std::string& id, const agents::ProcessTable& processes, bool unless_watched);

/// Parks the agents that are `due`, and then the longest idle while all together use more than `park_memory`.
/// Leaves those that are pinned, watched or adopted, and those that `park_safely` refuses.
void park_automatically(const Strings& due);

} // namespace roost::fleet
