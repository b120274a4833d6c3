#pragma once

#include "roost/store/record.h"
#include "roost/workspace/starting_point.h"

namespace roost::workspace {

/// How much of an agent's tree is there already. A start makes the rest, and a failed one removes only that.
enum class Present {
    nothing,
    branch,
    registration, ///< git still knows the tree, with its HEAD and index, but the folder was deleted
    tree,
};

struct TreePlan {
    store::Tree tree;
    Present present = Present::nothing;
    std::string upstream; ///< for a new branch: the remote to track
};

/// `roost/<id>`.
std::string branch_for(const std::string& id);

/// The folder that holds this project's trees and spares.
fs::path trees_dir(const config::Settings& settings, const fs::path& project);

/// A tree for this agent at `point`. `branches` holds the one it will be on, if that exists.
/// Throws if that branch is checked out in a tree that roost did not make under this name.
TreePlan plan_tree(const Source& source, const fs::path& folder, const std::string& id, const StartingPoint& point,
                   const std::map<std::string, Branch>& branches);

/// How to get back a tree that an agent has had. `Present::nothing` means that its branch is gone too.
TreePlan plan_return(const Source& source, const store::Tree& tree);

/// While this file exists, the tree is complete but its copies, links and setup were cut short.
fs::path unready_mark(const store::Tree& tree);

/// The folder under `.git/worktrees/` whose file `name` holds `text`; empty if there is none.
fs::path find_admin_dir(const fs::path& common_dir, const std::string& name, const std::string& text);

} // namespace roost::workspace
