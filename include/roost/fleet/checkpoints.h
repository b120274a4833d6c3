#pragma once

#include "roost/config/settings.h"
#include "roost/store/checkpoints.h"
#include "roost/store/record.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// Takes checkpoint 0. Call it once the record is saved and the tree is ready, just before the first launch.
/// `untouched` says that the tree is a new branch at `tree.base` with exactly that commit's files: then no git runs.
/// Does nothing for an agent without a tree of its own; a failure is a warning.
void checkpoint_start(const config::Settings& settings, const store::Record& record, bool untouched, Console& console);

/// A turn, or the agent's process, has ended.
struct Pause {
    std::string id;
    Time time = 0;
    bool process_ended = false;
};

/// The daemon's job at each pause: takes one snapshot, for the checkpoint and for the insights.
void review_pause(const Pause& pause);

/// Whether roost made the agent's tree for it, so that it gets checkpoints.
bool has_own_tree(const store::Record& record);

/// Moves the checkpoints to the record that takes over the tree, in place of any that it had.
void hand_over_checkpoints(const std::string& from, const std::string& to);

/// Waits until the turns that have ended have their checkpoints, so that the next turn's edits stay out of them.
/// Also before a record is taken away: git would make its folder again.
void await_checkpoints(const std::string& id);

/// Throws with `Exit::blocked` if the agent, or another that works in its tree, is in the middle of a turn.
void require_at_rest(const std::string& id);

/// Oldest first, after `await_checkpoints`.
std::vector<store::Checkpoint> list_checkpoints(const std::string& id);

std::string why_no_checkpoints(const std::string& id);

/// Throws, saying which there are, if it has none of that number.
store::Checkpoint find_checkpoint(const std::string& id, std::int64_t turn);

struct Rewound {
    std::int64_t saved = 0;    ///< the checkpoint that holds what was there before
    std::size_t files = 0;     ///< how many were written or deleted
    bool conversation = false; ///< it went back too; otherwise the agent is told with its next turn
};

/// Saves the present, then restores the files, the index and the branch. Refuses an agent in the middle of a turn with
/// `Exit::blocked`, and a folder that is not its own.
Rewound rewind(const std::string& id, std::int64_t turn, Console& console);

} // namespace roost::fleet
