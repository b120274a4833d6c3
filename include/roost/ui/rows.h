#pragma once

#include <map>

#include "roost/ui/look.h"

namespace roost::ui {

using Agents = std::map<std::string, Agent>;

enum class Grouping { need, project };

/// One row of the list: an agent, a group's heading, or with neither a gap.
struct Row {
    const Agent* agent = nullptr;
    std::string branches; ///< the lines that tie it to its parent
    Span heading;
    std::size_t members = 0;
};

/// Whether each word of the filter is in its name, task, branch or project, starts its state, or is its `#12`.
bool matches(const Agent& agent, std::string_view filter);

/// The rows point into `agents`.
std::vector<Row> arrange(const Agents& agents, Grouping grouping, std::string_view filter);

} // namespace roost::ui
