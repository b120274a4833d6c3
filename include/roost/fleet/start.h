#pragma once

#include "roost/agents/launch.h"
#include "roost/store/view.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// What `roost new` takes.
struct StartRequest {
    std::string task;
    std::string name; ///< empty: a slug of the task
    std::string agent;
    std::string model;
    Strings args;
    fs::path dir; ///< empty: the working directory
    bool exec = false;

    std::string base;
    bool fetch = false;
    std::string branch;
    int pull_request = 0;
    bool with_changes = false;
    bool no_worktree = false;
    bool allow_main = false;
    bool force = false; ///< skip questions

    // For the verbs that build on `new`.
    std::string parent;
    bool force_worktree = false;         ///< make a tree even with `worktrees = false`
    Strings extra_links;                 ///< beside the `link` key
    std::string share_with;              ///< run in this agent's directory, and make no tree
    std::optional<agents::Opening> fork; ///< start from a copy of this conversation; the task is its next turn
};

/// Throws, with `Exit::usage` for flags that contradict each other, if the request cannot be met anywhere.
void check_request(const StartRequest& request);

/// Makes the record and, where due, the tree and branch; starts the agent; returns once it runs.
/// On any failure nothing that it made is left.
store::AgentView start(const StartRequest& request, Console& console);

/// All that `start` does short of launching: the record is saved, and the agent is stopped.
store::Record prepare(const StartRequest& request, Console& console);

/// Makes the agent's tree again from its branch if the folder is gone, or finishes one whose start was
/// killed, and saves the record. Otherwise does nothing.
void restore_tree(store::Record& record, Console& console);

} // namespace roost::fleet
