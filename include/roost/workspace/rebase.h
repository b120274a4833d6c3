#pragma once

#include "roost/git/git.h"

namespace roost::workspace {

struct Rebased {
    std::string commit;      ///< the new tip, which is `onto` if the work adds nothing to it; empty after a failure
    std::size_t commits = 0; ///< how many it adds
    Strings conflicts;
    bool has_merges = false; ///< it failed because replaying its commits one by one would not give what its merges did
};

struct RebaseOptions {
    bool squash = false;
    bool sign = true;  ///< as `commit.gpgSign` says
    std::string since; ///< if set: an ancestor of the tip whose changes `onto` has already, in whatever form
};

/// What `git rebase onto` would make of `tip`, built without a checkout: no ref, index or file changes, and so a
/// failure leaves nothing to undo. Authors and messages are kept. The two commits must be related.
Rebased rebase_commits(const git::Git& git, const std::string& onto, const std::string& tip,
                       const RebaseOptions& options);

} // namespace roost::workspace
