#pragma once

#include "roost/workspace/tree_plan.h"

namespace roost::workspace {

/// Makes what the plan lacks, with the result that `git worktree add` would have, and sets `admin_dir`.
/// After a failure, call `unmake_tree`.
void make_tree(const Source& source, TreePlan& plan, Console& console);

/// Runs the source checkout's `post-checkout` hook as git would. Its failure is a warning: the tree is complete.
/// Returns whether there is one.
bool run_checkout_hook(const Source& source, const store::Tree& tree, const Environment& environment, Console& console);

/// Removes what `make_tree` made of this plan, however far it got. A branch that has moved or is checked out stays.
void unmake_tree(const fs::path& common_dir, const TreePlan& plan);

/// Whether a tree that an abandoned start left has been worked in since `left`, or cannot be shown not to.
bool was_worked_in(const fs::path& common_dir, const TreePlan& plan, fs::file_time_type left);

/// Those of the paths that an ignore rule matches, tracked or not.
Strings ignored_among(const git::Git& git, const Strings& paths);

/// Has every tree of the repository ignore these paths, as files, links or folders.
void exclude_paths(const fs::path& common_dir, const Strings& paths);

} // namespace roost::workspace
