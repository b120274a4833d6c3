#pragma once

#include "roost/config/settings.h"
#include "roost/forge/forge.h"
#include "roost/git/repository.h"
#include "roost/util/console.h"

namespace roost::workspace {

/// The repository that a tree is made for, and the checkout that the user asked from.
struct Source {
    explicit Source(git::Repository found);

    git::Repository repository;
    git::Git git;          ///< in that checkout, or else in the git folder
    std::string head;      ///< its commit; empty before the first
    std::string main_hint; ///< the branch that the main checkout is on
    fs::path checkout_hook;
};

/// Where a new tree starts.
struct StartingPoint {
    std::string commit;
    std::string revision = "HEAD"; ///< what to resolve to learn where the next such start would be
    std::string branch;            ///< empty: the agent's own
    bool owns_branch = true;
    std::string upstream; ///< the remote that has `branch` under the same name, if it is to be tracked
};

struct Branch {
    std::string tip;
    fs::path tree; ///< where it is checked out, if anywhere
};

/// The local branches whose names start with `prefix`, by short name.
std::map<std::string, Branch> branches_like(const git::Git& git, const std::string& prefix);

/// What is checked out. Throws in a repository with no commit.
StartingPoint from_head(const Source& source);

/// `base` and `fetch` are the flags, which outrank the keys of the same names. A failed fetch is a warning.
StartingPoint from_base(const Source& source, const config::Settings& settings, const std::string& base, bool fetch,
                        Console& console);

/// A local branch as it stands, or else origin's.
StartingPoint from_branch(const Source& source, const std::string& given, Console& console);

/// The request's head, on a branch that does not exist yet or is exactly there.
StartingPoint from_request(const Source& source, const forge::Request& request, Console& console);

} // namespace roost::workspace
