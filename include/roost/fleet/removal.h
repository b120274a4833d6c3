#pragma once

// Every verb that removes a tree, a branch or a record goes through `plan_removal` and `carry_out`.

#include <memory>

#include "roost/store/record.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// What would be, or was, done with one part of an agent.
enum class Fate { none, removed, kept };

/// One agent's row in a plan, and afterwards in the outcome.
struct Removal {
    std::string id;
    std::string reason; ///< why it is listed, such as "landed on main (squash)"
    Fate worktree = Fate::none;
    Fate branch = Fate::none;
    Fate record = Fate::none;
    Strings kept;        ///< for each thing kept: a line with the evidence and the next step
    Strings trashed;     ///< the ignored files that went to the trash
    bool failed = false; ///< something was kept because of an error, not a rule

    bool removes_anything() const {
        return worktree == Fate::removed || branch == Fate::removed || record == Fate::removed;
    }
};

struct RemovalRequest {
    enum class Kind {
        sweep, ///< finished, idle and parked agents whose work landed or whose request ended
        clear, ///< every finished agent
        stop,  ///< the agents in `ids`, in any state, as the three wishes below say
    };

    Kind kind = Kind::sweep;
    Strings ids; ///< look only at these; empty: all
    bool fetch = true;
    /// False if the plan goes straight to `carry_out`. It then leaves the files in the trees to that one look.
    bool shown = true;
    bool automatic = false; ///< nobody asked for it, so a bare `undo` passes over it

    // With `stop`. A wish never overrides a safety check.
    bool remove_worktree = true;
    bool remove_branch = false;
    bool remove_record = false;
    /// With `stop`: a saved commit that holds the tree's uncommitted work, as `run` makes. If the tree's files still
    /// equal it, that work does not keep the tree, and the branch may go if the commit descends from its tip.
    std::string saved_work;
};

struct RemovalPlan {
    RemovalRequest request;
    std::vector<Removal> rows;

    /// The facts behind the rows, so that `carry_out` need only check that they still hold.
    struct Evidence;
    std::shared_ptr<const Evidence> evidence;
};

/// Looks and decides. Changes nothing but remote-tracking refs.
RemovalPlan plan_removal(const RemovalRequest& request, Console& console);

/// Ends the agents that are still live, checks again, and removes undoably. Returns what really happened,
/// which is never more than the plan. Call it with no lock held.
std::vector<Removal> carry_out(const RemovalPlan& plan, Console& console);

/// The ids of the agent and of those that share its tree, which cannot go without them.
Strings with_guests(const store::Record& owner);

/// What was kept and what was trashed, for a verb that removes an agent in passing.
Strings remarks_on(const Removal& row);

/// Brings back one agent, or with an empty id all of the last removal. Returns their ids.
Strings undo(const std::string& id, Console& console);

} // namespace roost::fleet
