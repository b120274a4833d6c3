#pragma once

// What an agent changed. These run git, so call them off an event loop; they are safe on any thread.

#include "roost/git/changes.h"
#include "roost/git/content.h"

namespace roost::fleet {

/// By default: all that it changed since it started (after a rebase, since it parted from the main branch),
/// committed or not, with new files.
struct DiffRequest {
    std::string id;
    std::string from;                 ///< a revision to compare with instead
    std::optional<std::int64_t> turn; ///< only what led to this checkpoint
};

/// The changed files with their line counts.
git::Changes diff_stat(const DiffRequest& request);

/// A patch in raw bytes. Without `binary`, such files are only named.
std::string diff_patch(const DiffRequest& request, bool binary = true);

struct FileDiff {
    git::Change change;
    std::vector<git::Hunk> hunks;
    std::string note; ///< why there are no hunks, such as "binary file" or "too large to show"
};

/// By file and hunk, for a viewer. The content held is bounded, however much changed.
std::vector<FileDiff> diff_files(const DiffRequest& request);

} // namespace roost::fleet
