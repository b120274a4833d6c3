#pragma once

#include "roost/util/console.h"
#include "roost/workspace/trash.h"

namespace roost::fleet {

/// Finishes or rolls back what a dead command left half done.
void settle_interrupted(Console& console);

/// The lock for a removal, an undo or a purge. The daemon tidies the trash once it is released, or its holder dies.
FileLock begin_removals(Console& console);

/// Moves the folder of a record that cannot be read to the trash. Which tree or branch it had is unknown, so they stay.
void discard_damaged_record(const std::string& id, Console& console);

struct TrashItem {
    workspace::TrashEntry entry;
    std::uintmax_t size = 0;
    Time expires = 0; ///< zero: never
};

/// Oldest first. With `ids`, only those agents'; each may be a unique prefix.
std::vector<TrashItem> trash_items(const Strings& ids, Console& console);

void purge(const std::vector<TrashItem>& items, Console& console);

/// What the daemon runs in the background: finishes interrupted work, frees space, and expires old entries.
void tidy_trash(Console& console);

} // namespace roost::fleet
