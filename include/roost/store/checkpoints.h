#pragma once

#include <optional>

#include "roost/util/clock.h"
#include "roost/util/files.h"
#include "roost/util/text.h"

namespace roost::store {

/// An agent's tree at one moment: a line of `checkpoints.jsonl`. The objects are in `objects/` beside that file.
struct Checkpoint {
    std::int64_t turn = 0; ///< its number; 0 is the start
    std::string kind;      ///< `start`, `turn`, `end` (its process ended) or `rewind` (saved before one)
    Time time = 0;
    std::string prompt;     ///< of the turn that led here; for a start, the task that is to come
    std::int64_t files = 0; ///< changed since `previous`
    std::int64_t added = 0;
    std::int64_t removed = 0;
    Strings skipped; ///< changed files that it does not hold

    std::string head;
    std::string branch;
    std::string tree;     ///< names the files: a tree, or a commit that has it
    std::string staged;   ///< a tree; empty if nothing was staged
    std::string commit;   ///< reaches all of the above; empty if nothing was packed, as for an untouched start
    std::string previous; ///< the files that the turn began with
    std::optional<std::int64_t> rewound_to;

    std::string conversation;
    fs::path transcript;
    std::uint64_t events_read = 0; ///< the next turn's prompt is after this byte of `events.jsonl`
};

/// Oldest first. Damaged lines are skipped.
std::vector<Checkpoint> load_checkpoints(const std::string& id);
void save_checkpoints(const std::string& id, const std::vector<Checkpoint>& checkpoints);

/// The one that the tree was last known to match: the newest, unless a rewind followed it. There must be one.
const Checkpoint& last_known(const std::vector<Checkpoint>& checkpoints);

} // namespace roost::store
