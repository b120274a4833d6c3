#pragma once

#include "roost/store/view.h"
#include "roost/util/console.h"

namespace roost::fleet {

struct ForkRequest {
    std::string source;
    std::string task; ///< the copy's next turn, if any
    std::string name; ///< empty: the source's, with a number
    bool same_folder = false;
};

/// Starts another agent on a copy of the source's conversation. Where the source has a tree and the program allows,
/// the copy gets a tree of its own with the same commits and uncommitted files. The source is left as it is.
store::AgentView fork(const ForkRequest& request, Console& console);

} // namespace roost::fleet
