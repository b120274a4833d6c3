#pragma once

#include "roost/git/repository.h"
#include "roost/store/record.h"

namespace roost::workspace {

/// Where work at `tip` is to be rebased: the local main branch, or a later commit of origin's that the work stands on,
/// so that what others have pushed is not rewritten. Throws if there is no such commit.
std::string find_landing_point(const git::Git& git, const git::MainBranch& main, const std::string& tip);

/// Fast-forwards the local main branch, with the checkout that is on it, if any. False if the branch is no longer at
/// `main.local`. Throws, having changed nothing, if an edited, new or ignored file in that checkout is in the way.
bool advance_main(const git::Git& git, const git::MainBranch& main, const std::string& commit);

/// Moves the agent's `branch` (empty: its detached HEAD) to `commit`, with its tree if that is still there.
void advance_agent(const store::Record& record, const std::string& branch, const std::string& commit);

} // namespace roost::workspace
