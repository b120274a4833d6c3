#pragma once

#include "roost/git/git.h"
#include "roost/store/record.h"

namespace roost::workspace {

/// The commits that an agent's own branch started on, where the main branch lacks them as they are.
struct Foundation {
    std::size_t commits = 0;
    bool landed = false; ///< the main branch has copies of them, or their squash
    std::string owner;   ///< else the user's branch that has or had them; empty if they are only agents' work
};

/// For work at `tip`, checked out as `branch`, that is to go on top of `onto`.
Foundation find_foundation(const git::Git& git, const store::Tree& tree, const std::string& branch,
                           const std::string& tip, const std::string& onto);

} // namespace roost::workspace
