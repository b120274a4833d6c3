#pragma once

#include <compare>

#include "roost/git/git.h"
#include "roost/workspace/commit_graph.h"

namespace roost::workspace {

/// The change that turns one commit's tree into another's.
struct Step {
    std::string from;
    std::string to;

    auto operator<=>(const Step&) const = default;
};

/// The step from its parent to each of these commits of the graph that has exactly one.
std::vector<Step> steps_of(const CommitGraph& graph, const Strings& commits);

struct Replays {
    bool empty = false; ///< the step changes nothing
    Strings made_by;    ///< the commits that make exactly this change
    Strings undone_by;  ///< those that make exactly its opposite
};

/// Looks for each wanted step among `commits`, which are steps from a parent. A commit makes a change if replaying that
/// change on its parent gives exactly its tree. No merge driver, attribute or diff setting has a say.
std::map<Step, Replays> find_replays(const git::Git& git, const std::vector<Step>& wanted,
                                     const std::vector<Step>& commits);

} // namespace roost::workspace
