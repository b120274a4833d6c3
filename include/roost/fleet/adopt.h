#pragma once

// Takes in what was made without roost. Its tree and branch stay the user's: roost never deletes them.

#include "roost/store/view.h"

namespace roost::fleet {

/// Saves a record that has no process, under its id or the first free one like it, and with ports of its own.
store::Record enlist(store::Record record);

/// Saves a record, with no process, for the linked worktree that `path` is in. If an agent already has that tree,
/// returns its record. An empty `name` is the folder's, and an empty `agent` the default one.
store::Record adopt_tree(const fs::path& path, const std::string& name = {}, const std::string& agent = {});

/// Tracks the program in the pane `%N` of the caller's tmux server. An empty `agent` is told from its processes.
store::AgentView adopt_pane(const std::string& pane, const std::string& name, const std::string& agent);

} // namespace roost::fleet
