#pragma once

// Whether two sets of changes would merge, as git judges it, without a checkout or an index.

#include <set>

#include "roost/git/changes.h"

namespace roost::workspace {

using Paths = std::set<std::string>;

/// The files that the changes touch, and the folders that they move away.
Paths touched_paths(const git::Changes& changes);

/// Whether a path of one set is a path of the other or a folder above it. Changes that do not overlap cannot clash.
bool overlap(const Paths& one, const Paths& other);

/// Two trees that grew from a third.
struct Match {
    std::string base;
    std::string left;
    std::string right;
    /// If set, only these paths of that side count: the rest of its changes came from the main branch.
    const Paths* left_paths = nullptr;
    const Paths* right_paths = nullptr;
};

/// The files that conflict in each match. The number of git calls does not depend on how many there are.
std::vector<Paths> find_clashes(const git::Git& git, const std::vector<Match>& matches);

} // namespace roost::workspace
