#pragma once

#include "roost/workspace/checkpoint.h"

namespace roost::workspace {

struct Restored {
    std::size_t files = 0; ///< written or deleted
    Strings trashed;       ///< skipped, ignored or filtered files that were in the way
    fs::path trash;        ///< the folder that holds those
    bool detached = false; ///< the checkpoint's branch was not roost's to move
};

/// Gives the tree the files, the index and the branch of `target`. `present` is the tree as it was just saved, and
/// `index` the index that its snapshot left. Whatever that does not hold, and is in the way, goes to the trash.
Restored restore_checkpoint(const RecordStore& objects, const store::Record& record, const config::Settings& settings,
                            Snapshot present, const fs::path& index, const store::Checkpoint& target);

} // namespace roost::workspace
