#pragma once

#include "roost/git/repository.h"

namespace roost::workspace {

/// A branch to judge.
struct Work {
    std::string branch; ///< short name
    std::string tip;    ///< the commit it is at
    std::string base;   ///< the commit it started from
};

struct Landed {
    enum class Proof {
        none,
        merged,   ///< the tip is an ancestor of the main branch
        squashed, ///< one commit there makes its whole change
        rebased,  ///< each of its commits has a copy there
    };

    Proof proof = Proof::none;
    std::string reverted_by; ///< the commit that took it out again; `proof` is then `none`
    std::string rests_on;    ///< its base, if the work has landed but what it was built on has not

    explicit operator bool() const { return proof != Proof::none; }
};

/// Whether each has landed on the main branch, local or remote, judged by history and content alone.
/// The number of git calls does not depend on how many there are. Throws if git fails.
std::vector<Landed> find_landed(const git::Git& repository, const git::MainBranch& main,
                                const std::vector<Work>& works);

} // namespace roost::workspace
