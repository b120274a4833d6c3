#pragma once

#include <set>

#include "roost/config/settings.h"
#include "roost/fleet/removal_rules.h"
#include "roost/workspace/fetch.h"

namespace roost::fleet {

/// The agents of one repository that may be removed, and the looks that fill in their facts, in the order to take them.
/// Each look may be repeated. Whatever it cannot find out becomes an obstacle.
class RemovalSurvey {
public:
    RemovalSurvey(RemovalRequest request, fs::path project, fs::path git_dir, config::Settings settings);

    /// Why the survey is less complete than it could be, such as that origin did not answer.
    Strings warnings;
    std::vector<RemovalFacts> agents;

    const config::Settings& settings() const { return m_settings; }

    /// Empty for the agents outside any repository, and if the repository is gone.
    const fs::path& git_dir() const { return m_git_dir; }

    void fetch();

    /// Branches, checkouts, and what has landed. A proof is made again only if a commit that it rests on has changed.
    void read_history();

    /// Only about branches that history did not prove.
    void ask_forge();

    /// What keeps a tree, short of its files. With `ending`, the agents are still to be ended; without, their last
    /// processes and roost's background work get a moment to leave.
    void check_trees(bool ending);

    void read_files(const std::function<bool(const RemovalFacts&)>& which);

    /// Who else needs each tree and branch, among `everyone` and in git.
    void check_dependents(const std::vector<store::AgentView>& everyone);

private:
    RemovalRequest m_request;
    fs::path m_project;
    fs::path m_git_dir;
    config::Settings m_settings;
    workspace::Fetched m_fetched;
    git::Refs m_refs;
    std::vector<git::Worktree> m_worktrees;
    std::map<std::string, git::MainBranch> m_mains; ///< as they were when the proofs were made

    git::Git git() const;
    bool needs_proofs() const;
    void guarded(const std::function<void()>& look);
    void note_checkout(RemovalFacts& facts) const;
    void prove();
    void prove(const git::MainBranch& main, const std::vector<RemovalFacts*>& group) const;
    void find_gone();
    std::vector<RemovalFacts*> trees_at_stake();
    std::optional<workspace::Obstacle> standing_obstacle(const RemovalFacts& facts) const;
    void check_detached_heads();
    void check_processes(bool ending);
    void check_other_agents(const std::vector<store::AgentView>& everyone);
    void check_checkouts();
    void count_lone_commits();
    Strings witnesses(const std::set<std::string>& going) const;
};

} // namespace roost::fleet
