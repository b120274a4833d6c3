// The survey's looks at history. Those at what stands in the way are in removal_obstacles.cpp.

#include "roost/fleet/removal_survey.h"

#include <algorithm>

#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/commit_graph.h"

namespace roost::fleet {

RemovalSurvey::RemovalSurvey(RemovalRequest request, fs::path project, fs::path git_dir, config::Settings settings)
    : m_request(std::move(request)), m_project(std::move(project)),
      m_git_dir(path_taken(git_dir) ? std::move(git_dir) : ""), m_settings(std::move(settings)) {}

git::Git RemovalSurvey::git() const {
    return workspace::literal_git_dir(m_git_dir);
}

bool RemovalSurvey::needs_proofs() const {
    return !m_git_dir.empty() && (m_request.kind != RemovalRequest::Kind::stop || m_request.remove_branch) &&
           std::ranges::any_of(agents, [](const RemovalFacts& facts) { return facts.record.tree.has_value(); });
}

void RemovalSurvey::guarded(const std::function<void()>& look) {
    try {
        look();
    } catch (const std::exception& error) {
        warnings.push_back(formatted("cannot check {}: {}", show_path(m_project), error.what()));
        for (RemovalFacts& facts : agents) {
            facts.has_tree = facts.record.tree.has_value();
            facts.tree_obstacle = facts.branch_obstacle = workspace::Obstacle{"its repository could not be checked"};
        }
    }
}

void RemovalSurvey::fetch() {
    if (m_request.fetch && needs_proofs()) {
        m_fetched = workspace::fetch_with_prune(m_git_dir);
    }
    if (!m_fetched.problem.empty()) {
        warnings.push_back(formatted("cannot fetch {} ({}); going on offline, with local proof alone",
                                     show_path(m_project), m_fetched.problem));
    }
}

void RemovalSurvey::read_history() {
    for (RemovalFacts& facts : agents) {
        facts.tree_obstacle = facts.branch_obstacle = std::nullopt;
    }
    guarded([&] {
        if (!m_git_dir.empty()) {
            m_refs = git::list_refs(git(), {"refs/heads/", "refs/remotes/", "refs/tags/"});
            m_worktrees = git::list_worktrees(git());
        }
        for (RemovalFacts& facts : agents) {
            if (facts.record.tree) {
                note_checkout(facts);
            }
        }
        if (needs_proofs()) {
            prove();
            find_gone();
        }
    });
}

void RemovalSurvey::note_checkout(RemovalFacts& facts) const {
    const store::Tree& tree = *facts.record.tree;
    const auto branch = m_refs.find("refs/heads/" + tree.branch);
    facts.tip = branch == m_refs.end() ? "" : branch->second.target;
    facts.main = git::find_main_branch(m_refs, m_settings.main_branch, tree.main_hint).name;
    facts.has_tree = path_taken(tree.path) || workspace::holds_token(tree);
    const std::string path = fs::weakly_canonical(tree.path);
    const auto listed =
        std::ranges::find(m_worktrees, path, [](const auto& other) -> auto& { return other.path.native(); });
    facts.head = listed == m_worktrees.end() ? "" : listed->head;
    facts.head_branch = listed == m_worktrees.end() ? "" : listed->branch;
    if (!facts.has_tree || m_git_dir.empty()) {
        return;
    }
    if (listed == m_worktrees.end()) {
        facts.tree_obstacle = {formatted("git has no tree at {}", show_path(tree.path)),
                               "If it was moved, move it back; `git worktree list` shows where it is."};
    } else if (listed->locked) {
        facts.tree_obstacle = {"it is locked", "Unlock it: git worktree unlock " + shell_quote(tree.path.native())};
    }
}

void RemovalSurvey::prove() {
    std::map<std::string, std::vector<RemovalFacts*>> by_main;
    for (RemovalFacts& facts : agents) {
        if (facts.record.tree) {
            by_main[facts.main].push_back(&facts);
        }
    }
    for (auto& [name, group] : by_main) {
        const git::MainBranch main = git::find_main_branch(m_refs, name, "");
        const bool main_moved = m_mains[name].local != main.local || m_mains[name].remote != main.remote;
        std::erase_if(group, [&](RemovalFacts* facts) {
            const std::string commits = facts->tip + " " + facts->head;
            return std::exchange(facts->judged, commits) == commits && !main_moved;
        });
        prove(main, group);
        m_mains[name] = main;
    }
}

void RemovalSurvey::prove(const git::MainBranch& main, const std::vector<RemovalFacts*>& group) const {
    std::vector<workspace::Work> works; // two for each: its own branch, and another that its tree is on
    for (const RemovalFacts* facts : group) {
        const store::Tree& tree = *facts->record.tree;
        const bool switched = !std::ranges::contains(Strings{"", tree.branch, main.name}, facts->head_branch);
        works.push_back({tree.branch, tree.branch == main.name ? "" : facts->tip, tree.base});
        works.push_back({facts->head_branch, switched ? facts->head : "", tree.base});
    }
    const std::vector<workspace::Landed> landed = workspace::find_landed(git(), main, works);
    for (std::size_t index = 0; index < group.size(); ++index) {
        RemovalFacts& facts = *group[index];
        const workspace::Landed& own = landed[2 * index];
        const workspace::Landed& other = landed[2 * index + 1];
        const auto carried_on = [&] {
            return facts.tip == facts.record.tree->base ||
                   git().attempt({"merge-base", "--is-ancestor", facts.tip, facts.head}).ok();
        };
        // With its own branch gone, the one in its tree is that branch under a new name.
        facts.landed_elsewhere = facts.tip.empty() || (other && !own && carried_on());
        facts.landed = facts.landed_elsewhere ? other : own;
    }
}

void RemovalSurvey::find_gone() {
    if (std::ranges::all_of(agents, has_landed)) {
        return;
    }
    std::map<std::string, std::string> upstreams;
    for (const std::string& line :
         split(git().output({"for-each-ref", "--format=%(refname:lstrip=2) %(upstream)", "refs/heads/"}), '\n')) {
        upstreams[line.substr(0, line.find(' '))] = line.substr(line.find(' ') + 1);
    }
    std::map<std::string, Time> pruned = workspace::pruned_refs(m_git_dir);
    const std::string origin = "refs/remotes/origin/";
    for (RemovalFacts& facts : agents) {
        const std::string branch = facts.tip.empty() ? "" : facts.record.tree->branch;
        const std::string& upstream = upstreams[branch];
        const bool was_there = upstream.starts_with(origin) || pruned[origin + branch] > facts.record.created;
        facts.gone_from_origin = was_there && !m_refs.contains(upstream) && !m_refs.contains(origin + branch);
    }
}

void RemovalSurvey::ask_forge() {
    std::vector<forge::Subject> subjects;
    for (const RemovalFacts& facts : agents) {
        if (facts.record.tree && !facts.landed && !facts.record.tree->branch.empty() &&
            facts.record.tree->branch != facts.main) {
            subjects.push_back({facts.record.tree->branch, facts.record.request, facts.record.created});
        }
    }
    if (subjects.empty() || !needs_proofs() || (m_request.kind == RemovalRequest::Kind::stop && !m_request.fetch)) {
        return;
    }
    const forge::Answer answer = forge::find_requests(m_project, subjects);
    if (!answer.problem.empty()) {
        warnings.push_back(formatted("cannot ask the forge about {}: {}", show_path(m_project), answer.problem));
    }
    for (RemovalFacts& facts : agents) {
        const auto found = answer.requests.find(facts.record.tree ? facts.record.tree->branch : "");
        if (found != answer.requests.end() && !found->second.empty()) {
            facts.request = found->second.front();
        }
    }
}

Strings RemovalSurvey::witnesses(const std::set<std::string>& going) const {
    Strings commits;
    for (const auto& [name, ref] : m_refs) {
        if (ref.symbolic.empty() && !going.contains(name) &&
            (!name.starts_with("refs/remotes/") || m_fetched.confirms(name))) {
            commits.push_back(ref.target);
        }
    }
    return commits;
}

void RemovalSurvey::count_lone_commits() {
    std::set<std::string> going;
    std::map<RemovalFacts*, std::string> unproved; // from this commit down
    for (RemovalFacts& facts : agents) {
        facts.lone_commits = 0;
        if (facts.tip.empty() || !facts.owns_branch() || facts.record.tree->branch == facts.main) {
            continue;
        }
        if (wants_branch_removed(m_request, facts)) {
            going.insert("refs/heads/" + facts.record.tree->branch);
        }
        const bool proved = has_landed(facts) && !facts.landed_elsewhere;
        if (!proved || !facts.landed.rests_on.empty()) {
            unproved[&facts] = proved ? facts.landed.rests_on : facts.tip;
        }
    }
    Strings tips;
    for (const auto& [facts, tip] : unproved) {
        going.insert("refs/heads/" + facts->record.tree->branch);
        tips.push_back(tip);
    }
    const workspace::CommitGraph lone(git(), tips, witnesses(going));
    for (const auto& [facts, tip] : unproved) {
        const bool saved = !m_request.saved_work.empty() &&
                           git().attempt({"merge-base", "--is-ancestor", tip, m_request.saved_work}).ok();
        facts->lone_commits = saved ? 0 : lone.reach(tip).size();
    }
}

} // namespace roost::fleet
