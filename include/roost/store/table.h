#pragma once

#include "roost/store/view.h"
#include "roost/util/console.h"

namespace roost::store {

Colour colour_of(State state);

/// The rows of `ls`, heading first, with children under their parent. A column that no agent fills is left out.
std::vector<std::vector<Cell>> agent_table(const std::vector<const AgentView*>& agents, Time time);

} // namespace roost::store
