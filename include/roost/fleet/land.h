#pragma once

#include "roost/util/console.h"

namespace roost::fleet {

struct LandRequest {
    Strings ids;      ///< in this order
    bool all = false; ///< instead: each agent with commits, oldest first; inside a repository, only its agents
    bool squash = false;
    bool dry_run = false; ///< rebase in memory only: no check runs and nothing moves
};

struct Landing {
    enum class Result { landed, would_land, nothing, refused, conflict, check_failed };

    std::string id;
    Result result = Result::refused;
    std::string reason; ///< one line for people, such as "2 commits on main"
    std::string hint;   ///< the next step, if it did not land
    std::string commit; ///< the main branch afterwards, if it landed
    Strings files;      ///< those in conflict, or uncommitted
    bool told = false;  ///< the failure went to the agent as a turn
    bool swept = false;

    bool ok() const { return result < Result::refused; }
};

/// A local merge queue. For each agent in turn: rebase, check, fast-forward the main branch, sweep.
/// One agent's failure is its row, and the queue goes on.
std::vector<Landing> land(const LandRequest& request, Console& console);

} // namespace roost::fleet
