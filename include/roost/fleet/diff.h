#pragma once

#include "roost/git/changes.h"

namespace roost::fleet {

/// By default: all that it changed since it started (after a rebase, since it parted from the main branch),
/// committed or not, with new files.
struct DiffRequest {
    std::string id;
    std::string from;                 ///< a revision to compare with instead
    std::optional<std::int64_t> turn; ///< only what led to this checkpoint
    /// Optional: hears of each change that a diff cannot hold, such as a nested repository.
    std::function<void(const std::string& path)> on_skipped;
};

/// The changed files with their line counts.
git::Changes diff_stat(const DiffRequest& request);

/// A patch in raw bytes. Without `binary`, such files are only named.
std::string diff_patch(const DiffRequest& request, bool binary);

} // namespace roost::fleet
