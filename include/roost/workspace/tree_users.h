#pragma once

#include <set>

#include "roost/util/platform.h"

namespace roost::workspace {

struct TreeUser {
    pid_t pid = 0;
    std::string name;
    bool passing = false; ///< background work of roost or tmux, or part of an agent that is being ended
};

/// For each tree, a process that stands in it or holds one of its files open; a lasting one if there is any.
/// `ending` holds the first processes of the agents that are being ended.
std::vector<std::optional<TreeUser>> find_tree_users(const std::vector<fs::path>& trees, const std::set<pid_t>& ending);

} // namespace roost::workspace
