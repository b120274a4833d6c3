#pragma once

// The only code of removal that deletes files, all of them inside the trash.

#include "roost/workspace/trash.h"

namespace roost::workspace {

/// Held while the entry's files change. `free_space` soon lets go of it once the entry leaves the `trashed` stage.
FileLock lock_entry(const TrashEntry& entry);

/// Deletes from a trashed tree its disposable folders, and the files whose very bytes are in its saved commit.
void free_space(const TrashEntry& entry);

/// Writes back the files that `free_space` took from the saved commit. Hold the entry's lock.
void refill_tree(const TrashEntry& entry);

/// Deletes the entry's files. Its commits stay, and so does any repository among the files.
void expire_entry(const TrashEntry& entry);

/// Deletes all of the entry, for good.
void purge_entry(TrashEntry entry);

std::uintmax_t entry_size(const TrashEntry& entry);

} // namespace roost::workspace
