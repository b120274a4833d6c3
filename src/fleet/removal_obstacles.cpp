// The survey's looks at what stands in the way of a removal.

#include <algorithm>
#include <thread>
#include <unistd.h>

#include "roost/fleet/lookup.h"
#include "roost/fleet/removal_survey.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/commit_graph.h"
#include "roost/workspace/discard.h"
#include "roost/workspace/tree_users.h"

namespace roost::fleet {

using workspace::Obstacle;

namespace {

/// Agents' ids, by what they use.
using Users = std::multimap<std::string_view, std::string_view>;

std::optional<Obstacle> other_user(const Users& users, std::string_view used, std::string_view id) {
    const auto [first, last] = users.equal_range(used);
    const auto other = std::find_if(first, last, [&](const auto& user) { return user.second != id; });
    if (other == last) {
        return std::nullopt;
    }
    return Obstacle{formatted("the agent {} uses it too", other->second),
                    formatted("Remove that first: roost stop {} --delete", other->second)};
}

} // namespace

std::vector<RemovalFacts*> RemovalSurvey::trees_at_stake() {
    std::vector<RemovalFacts*> found;
    for (RemovalFacts& facts : agents) {
        if (wants_tree_removed(m_request, facts) && !facts.tree_obstacle) {
            found.push_back(&facts);
        }
    }
    return found;
}

void RemovalSurvey::check_trees(bool ending) {
    guarded([&] {
        for (RemovalFacts* facts : trees_at_stake()) {
            facts->tree_obstacle = standing_obstacle(*facts);
        }
        check_detached_heads();
        // Unless a person or an idle agent depends on the answer now, the look after the agents have ended will do.
        if (!ending || m_request.shown || m_request.kind == RemovalRequest::Kind::sweep) {
            check_processes(ending);
        }
    });
}

std::optional<Obstacle> RemovalSurvey::standing_obstacle(const RemovalFacts& facts) const {
    const store::Tree& tree = *facts.record.tree;
    const std::string forget = formatted("Forget the agent: roost stop {} --worktree keep --delete", facts.record.id);
    if (m_git_dir.empty()) {
        return Obstacle{formatted("its repository {} is missing", show_path(facts.record.git_dir)), forget};
    }
    if (path_taken(tree.path) && !workspace::is_own_tree(tree)) {
        return Obstacle{formatted("{} is no longer the tree that roost made", show_path(tree.path)), forget};
    }
    if (facts.record.id == calling_agent()) {
        return Obstacle{"an agent cannot remove the tree that it stands in", "Run this from outside its pane."};
    }
    if (const std::string operation = workspace::paused_operation(tree.admin_dir); !operation.empty()) {
        return workspace::paused_obstacle(operation, tree.path);
    }
    const fs::path path = fs::weakly_canonical(tree.path);
    for (const git::Worktree& other : m_worktrees) {
        if (is_within(other.path, path) && other.path != path && path_taken(other.path)) {
            return Obstacle{formatted("it holds another worktree, {}", show_path(other.path)),
                            "Move or remove that first."};
        }
    }
    return std::nullopt;
}

void RemovalSurvey::check_detached_heads() {
    std::vector<RemovalFacts*> detached = trees_at_stake();
    std::erase_if(detached,
                  [](const RemovalFacts* facts) { return facts->head.empty() || !facts->head_branch.empty(); });
    Strings heads;
    for (const RemovalFacts* facts : detached) {
        heads.push_back(facts->head);
    }
    // A branch that goes must answer for its commits itself, so here it counts as a witness.
    const workspace::CommitGraph lone(git(), heads, witnesses({}));
    for (RemovalFacts* facts : detached) {
        if (const std::size_t count = lone.reach(facts->head).size(); count > 0) {
            facts->tree_obstacle = {formatted("its detached HEAD has {} on no branch", count_of(count, "commit")),
                                    formatted("Make one: git branch NAME {:.10}", facts->head)};
        }
    }
}

void RemovalSurvey::check_processes(bool ending) {
    const std::vector<RemovalFacts*> at_stake = trees_at_stake();
    std::vector<fs::path> trees;
    for (const RemovalFacts* facts : at_stake) {
        trees.push_back(facts->record.tree->path);
    }
    std::set<pid_t> own;
    for (const RemovalFacts& facts : agents) {
        own.insert(facts.pid);
    }
    own.erase(0);
    const auto passing = [](const std::optional<workspace::TreeUser>& user) { return user && user->passing; };
    auto users = workspace::find_tree_users(trees, own);
    const Time deadline = now() + Duration(5s).count();
    for (Duration pause = 2ms; !ending && std::ranges::any_of(users, passing) && now() < deadline; pause += pause / 2) {
        std::this_thread::sleep_for(pause);
        users = workspace::find_tree_users(trees, own);
    }
    for (std::size_t index = 0; index < users.size(); ++index) {
        if (const auto& user = users[index]; user && !(ending && user->passing)) {
            at_stake[index]->tree_obstacle =
                user->pid == getpid() ? Obstacle{"you are standing in it", "Leave it and try again."}
                                      : Obstacle{formatted("it is in use by {} (process {})", user->name, user->pid),
                                                 "End that or leave the folder, and try again."};
        }
    }
}

void RemovalSurvey::read_files(const std::function<bool(const RemovalFacts&)>& which) {
    std::vector<RemovalFacts*> chosen = trees_at_stake();
    for (RemovalFacts& facts : agents) {
        if (wants_tree_forgotten(m_request, facts) && workspace::is_own_tree(*facts.record.tree)) {
            chosen.push_back(&facts);
        }
    }
    std::erase_if(chosen, [&](const RemovalFacts* facts) { return !which(*facts); });
    const workspace::Inspection how{m_settings.disposable, m_request.saved_work, chosen.size() == 1};
    parallel_for(chosen.size(), [&](std::size_t index) {
        chosen[index]->contents = workspace::inspect_tree(chosen[index]->record, how, chosen[index]->contents);
    });
}

void RemovalSurvey::check_dependents(const std::vector<store::AgentView>& everyone) {
    guarded([&] {
        check_other_agents(everyone);
        if (needs_proofs()) {
            check_checkouts();
            count_lone_commits();
        }
    });
}

void RemovalSurvey::check_other_agents(const std::vector<store::AgentView>& everyone) {
    std::set<std::string> going;
    for (const RemovalFacts& facts : agents) {
        if (decide_removal(m_request, facts).record == Fate::removed && facts.record.id != calling_agent()) {
            going.insert(facts.record.id);
        }
    }
    Users by_folder;
    Users by_branch;
    for (const store::AgentView& other : everyone) {
        if (going.contains(other.id)) {
            continue;
        }
        by_folder.emplace(other.worktree, other.id);
        for (std::string_view dir = other.dir; dir.starts_with('/'); dir = dir.substr(0, dir.rfind('/'))) {
            by_folder.emplace(dir, other.id);
        }
        if (other.project == m_project.native()) {
            by_branch.emplace(other.branch, other.id);
        }
    }
    for (RemovalFacts& facts : agents) {
        const auto& tree = facts.record.tree;
        if (tree && !facts.tree_obstacle) {
            facts.tree_obstacle = other_user(by_folder, tree->path.native(), facts.record.id);
        }
        if (tree && !facts.branch_obstacle) {
            facts.branch_obstacle = other_user(by_branch, tree->branch, facts.record.id);
        }
    }
}

void RemovalSurvey::check_checkouts() {
    const auto in_use = workspace::branches_in_use(m_git_dir, m_worktrees);
    std::set<fs::path> going;
    for (const RemovalFacts* facts : trees_at_stake()) {
        if (!facts->contents.obstacle) {
            going.insert(fs::weakly_canonical(facts->record.tree->path));
        }
    }
    for (RemovalFacts& facts : agents) {
        const auto [first, last] = in_use.equal_range(facts.tip.empty() ? "/" : facts.record.tree->branch);
        for (auto user = first; user != last; ++user) {
            if (!going.contains(user->second)) {
                facts.branch_obstacle = {"it is checked out in " + show_path(user->second)};
            }
        }
    }
}

} // namespace roost::fleet
