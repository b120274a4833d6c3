#pragma once

#include "roost/util/text.h"

namespace roost::fleet {

struct RequestRefresh {
    Strings changed;     ///< the agents whose insights were written
    std::string problem; ///< why the forge could not be asked
};

/// Saves the pull requests of these agents, which share a project, in their insights.
RequestRefresh refresh_requests(const Strings& ids);

} // namespace roost::fleet
