#pragma once

#include "roost/store/view.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// Continues the agent's conversation in `target`: `new`, an agent's id or a path. Its plans are copied along.
/// A tree of its own stays behind, with its files, under a new stopped record. A busy agent is `Exit::blocked`, unless
/// `wait` is set. An agent that asks to move itself goes when its turn ends, and then nothing is returned.
std::optional<store::AgentView> move(const std::string& id, const std::string& target, bool wait, Console& console);

} // namespace roost::fleet
