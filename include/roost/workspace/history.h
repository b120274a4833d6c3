#pragma once

#include "roost/git/repository.h"
#include "roost/store/record.h"
#include "roost/workspace/commit_graph.h"

namespace roost::workspace {

/// The commit that the work at `head` grew from: the tree's base, or after a rebase or a merge the place where it parts
/// from the main branch. `reflog` is the ref that tells which commits the agent made itself.
std::string find_work_start(const git::Git& git, const store::Tree& tree, const std::string& main_branch,
                            const std::string& head, const std::string& reflog = "HEAD");

/// The commits that the main branch is at, locally and on origin.
Strings main_tips(const git::MainBranch& main);

/// How some commits stand to each other and to the main branch, from two git calls however many they are.
class History {
public:
    History(const git::Git& git, const Strings& tips, const Strings& mains);

    struct Distance {
        std::int64_t ahead = 0;
        std::int64_t behind = 0;
        std::string fork; ///< its newest commit that the main branch has; empty if they are unrelated
    };

    Distance distance(const std::string& tip);

    /// Empty if they are unrelated.
    std::string merge_base(const std::string& one, const std::string& other);

private:
    using Places = std::vector<std::size_t>; ///< in the graph, in order

    std::string m_floor; ///< an ancestor of all; the graph holds what came after it
    CommitGraph m_graph;
    std::map<Strings, Places> m_reached;
    std::map<std::size_t, std::string> m_commits;
    Places m_main;

    const Places& reached(const Strings& tips);
    bool on_main(const std::string& commit) const;
};

} // namespace roost::workspace
