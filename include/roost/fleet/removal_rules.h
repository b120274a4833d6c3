#pragma once

// What removal decides, as pure functions of what it saw.

#include "roost/fleet/checkpoints.h"
#include "roost/fleet/removal.h"
#include "roost/forge/forge.h"
#include "roost/store/view.h"
#include "roost/workspace/landed.h"
#include "roost/workspace/tree_check.h"

namespace roost::fleet {

/// What is known of one agent that may be removed.
struct RemovalFacts {
    store::Record record;
    store::AgentView view;
    int pid = 0; ///< of its process, if it was live

    std::string main;   ///< the main branch's name
    std::string tip;    ///< empty if its branch is gone
    std::string judged; ///< the commits that `landed` was found for
    workspace::Landed landed;
    bool landed_elsewhere = false;         ///< from another branch, which the agent switched to
    std::optional<forge::Request> request; ///< the current one
    bool gone_from_origin = false;
    std::size_t lone_commits = 0; ///< those of its branch that have not landed and are on no ref that stays
    std::optional<workspace::Obstacle> branch_obstacle;

    bool has_tree = false; ///< something stands at the tree's path, or git still lists it
    std::string head;
    std::string head_branch;
    std::optional<workspace::Obstacle> tree_obstacle;
    workspace::TreeContents contents;

    /// roost made the tree for this very agent.
    bool owns_tree() const { return has_own_tree(record) && !record.adopted; }
    bool owns_branch() const {
        return record.tree && record.tree->owns_branch && !record.adopted && !record.shares_tree;
    }
};

/// Why an agent in this state is left alone; empty if it is not.
std::string reason_to_pass_over(const RemovalRequest& request, const store::AgentView& agent);

/// By its history, or as the very head of a request that was merged into the main branch.
bool has_landed(const RemovalFacts& facts);

/// Empty if it is not to be listed.
std::string reason_to_list(const RemovalRequest& request, const RemovalFacts& facts);

bool wants_tree_removed(const RemovalRequest& request, const RemovalFacts& facts);
/// The record is to go and its own tree to stay, so that nothing would lead to the work in that tree.
bool wants_tree_forgotten(const RemovalRequest& request, const RemovalFacts& facts);
bool wants_branch_removed(const RemovalRequest& request, const RemovalFacts& facts);

Removal decide_removal(const RemovalRequest& request, const RemovalFacts& facts);

} // namespace roost::fleet
