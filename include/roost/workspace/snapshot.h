#pragma once

#include "roost/git/git.h"
#include "roost/store/record.h"

namespace roost::workspace {

/// A tree's tracked and new files at one moment.
struct Snapshot {
    std::string head;    ///< the commit that it has checked out
    std::string branch;  ///< short name; empty if detached
    std::string tree;    ///< a tree object with the files as they are on disk
    std::string staged;  ///< a tree object with what is staged; empty if nothing is, or a conflict is unresolved
    Strings uncommitted; ///< the paths that differ from `head`, skipped ones included
    Strings skipped;     ///< changes that `tree` lacks: files over the limit, and nested repositories (ending in `/`)
};

struct SnapshotOptions {
    std::int64_t max_file = 0; ///< changed files of more bytes are skipped; zero: none is
    fs::path index;            ///< if set, an index that matches the snapshot is left here
};

/// Reads the files without touching the tree's index or branch. Ignored files are left out, and so are roost's links
/// and copies unless the agent committed them. `git` runs in `tree.path`, and new objects go where it puts them.
/// Throws if that folder is no longer the top of a checkout.
Snapshot take_snapshot(const git::Git& git, const store::Tree& tree, const SnapshotOptions& options = {});

/// A commit of the snapshot's files on top of its head, made by roost. If something else was staged, a second parent
/// holds that. No ref moves and no hook runs.
std::string commit_snapshot(const git::Git& git, const Snapshot& snapshot, const std::string& message);

} // namespace roost::workspace
