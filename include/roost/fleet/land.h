#pragma once

#include <functional>

#include "roost/util/console.h"

namespace roost::fleet {

struct LandRequest {
    Strings ids;      ///< in this order
    bool all = false; ///< instead: each agent with a tree, oldest first; inside a repository, only its agents
    bool squash = false;
    bool with_base = false; ///< also land the commits of a user's branch that an agent started from
    bool dry_run = false;   ///< rebase in memory only: no check runs and nothing moves
};

struct Landing {
    enum class Result { landed, would_land, nothing, busy, refused, conflict, check_failed };

    std::string id;
    Result result = Result::refused;
    std::string reason; ///< one line for people, such as "2 commits on main"
    std::string hint;   ///< the next step, or what its sweep kept or trashed
    std::string commit; ///< the main branch afterwards, if it landed
    Strings files;      ///< those in conflict
    bool told = false;  ///< the failure went to the agent as a turn
    bool swept = false;

    bool ok() const { return result < Result::busy; }
};

/// A local merge queue. For each agent in turn: rebase, check, fast-forward the main branch, sweep.
/// `report` hears of each as it is settled; after one agent's failure the queue goes on.
void land(const LandRequest& request, const std::function<void(const Landing&)>& report, Console& console);

} // namespace roost::fleet
