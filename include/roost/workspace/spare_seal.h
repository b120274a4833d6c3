#pragma once

// A seal is a sum over the inode, mode, size and times of everything in a spare: touching any of it changes the seal.

#include <future>

#include "roost/util/files.h"
#include "roost/util/text.h"

namespace roost::workspace {

/// Lists what `tree` in the spare holds, so that sealing need read no folder. Call it once the tree is complete.
void write_listing(const fs::path& spare);

/// Looks at once at the spare's own files and at the folders on the way to `changing`, and at the rest in the
/// background. So once it returns, those paths may be written and the tree may be moved.
std::future<std::uint64_t> compute_seal(const fs::path& spare, const Strings& changing = {});

} // namespace roost::workspace
