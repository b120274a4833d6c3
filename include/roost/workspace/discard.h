#pragma once

// Removal in steps, each of which leaves everything either in place or in the trash. Hold `lock_removals` throughout,
// and for the first two functions the repository's lock too.

#include "roost/git/repository.h"
#include "roost/workspace/trash.h"

namespace roost::workspace {

/// The checkouts that have each branch checked out, or will return to it after a rebase or a bisect.
std::multimap<std::string, fs::path> branches_in_use(const fs::path& common_dir,
                                                     const std::vector<git::Worktree>& trees);

struct Discard {
    TrashEntry entry; ///< what should go; afterwards, what went
    std::string tree_problem;
    std::string branch_problem;
};

/// For agents of one repository: writes the entries, saves the commits, moves the trees and deletes the branches.
/// If it throws, it has removed nothing.
void discard_checkouts(const fs::path& common_dir, std::vector<Discard>& discards);

/// Takes up an entry that a dead command left: goes on if anything had gone already, and else forgets it.
void resume_discard(TrashEntry entry);

/// The last step: moves the record if that goes too, and closes the entry.
void finish_discard(TrashEntry& entry);

} // namespace roost::workspace
