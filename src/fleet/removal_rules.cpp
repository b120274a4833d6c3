#include "roost/fleet/removal_rules.h"

#include "roost/util/format.h"

namespace roost::fleet {
namespace {

using Kind = RemovalRequest::Kind;
using workspace::Obstacle;

bool is_reverted(const RemovalFacts& facts) {
    return !facts.landed.reverted_by.empty();
}

std::string landing(const RemovalFacts& facts) {
    using Proof = workspace::Landed::Proof;
    const Proof proof = facts.landed.proof;
    return "landed on " + facts.main +
           (proof == Proof::squashed  ? " (squash)"
            : proof == Proof::rebased ? " (rebase)"
                                      : "");
}

std::string kept_line(const std::string& what, const Obstacle& obstacle) {
    return formatted("kept {}: {}{}", what, obstacle.cause,
                     obstacle.next_step.empty() ? "" : ". " + obstacle.next_step);
}

Obstacle not_landed(const RemovalFacts& facts) {
    const std::string& branch = facts.record.tree->branch;
    const std::string review =
        "See them: git log " + shell_quote(facts.main.empty() ? branch : facts.main + ".." + branch);
    if (is_reverted(facts)) {
        return {formatted("it landed, but {} has reverted it", facts.main),
                formatted("See: git show {:.10}", facts.landed.reverted_by)};
    }
    if (facts.lone_commits > 0) {
        return {formatted("{} {} on no other branch", count_of(facts.lone_commits, "commit"),
                          facts.lone_commits == 1 ? "is" : "are"),
                review};
    }
    return {facts.tip == facts.record.tree->base ? "it has no commits of its own"
                                                 : "it has not landed, though its commits are all on other branches",
            "Delete it: git branch -D " + shell_quote(branch)};
}

std::optional<Obstacle> branch_obstacle(const RemovalRequest& request, const RemovalFacts& facts) {
    if (facts.record.tree->branch == facts.main) {
        return Obstacle{"it is the main branch"};
    }
    if (!facts.owns_branch()) {
        return Obstacle{"roost did not name it, so it is yours to delete"};
    }
    if (facts.branch_obstacle) {
        return facts.branch_obstacle;
    }
    if (facts.lone_commits > 0 || !wants_branch_removed(request, facts)) {
        return not_landed(facts);
    }
    return std::nullopt;
}

void decide_branch(const RemovalRequest& request, const RemovalFacts& facts, Removal& row) {
    const bool at_stake = request.kind == Kind::stop ? request.remove_branch : !facts.record.shares_tree;
    if (facts.tip.empty() || !at_stake) {
        return;
    }
    if (const auto obstacle = branch_obstacle(request, facts)) {
        row.kept.push_back(kept_line(facts.record.tree->branch, *obstacle));
    } else {
        row.branch = Fate::removed;
    }
}

} // namespace

std::string reason_to_pass_over(const RemovalRequest& request, const store::AgentView& agent) {
    using store::State;
    if (request.kind == Kind::stop) {
        return {};
    }
    const bool resting = request.kind == Kind::sweep && (agent.state == State::idle || agent.state == State::parked);
    if (!resting && !store::is_finished(agent.state)) {
        return formatted("it is {}", store::name_of(agent.state));
    }
    return agent.pinned ? "it is pinned" : agent.watched ? "somebody is watching it" : "";
}

bool has_landed(const RemovalFacts& facts) {
    const auto& request = facts.request;
    return facts.landed || (request && request->standing == "merged" && request->base_branch == facts.main &&
                            !facts.tip.empty() && request->head_commit == facts.tip && !is_reverted(facts));
}

std::string reason_to_list(const RemovalRequest& request, const RemovalFacts& facts) {
    if (facts.landed) {
        return landing(facts);
    }
    if (is_reverted(facts)) {
        return "reverted on " + facts.main;
    }
    if (facts.request && facts.request->ended()) {
        const bool elsewhere = facts.request->standing == "merged" && facts.request->base_branch != facts.main;
        return formatted("#{} {}{}", facts.request->number, facts.request->standing,
                         elsewhere ? " into " + facts.request->base_branch : "");
    }
    if (facts.gone_from_origin) {
        return "gone from origin";
    }
    return request.kind == Kind::sweep  ? ""
           : request.kind == Kind::stop ? "stopped"
                                        : std::string(store::name_of(facts.view.state));
}

bool wants_tree_removed(const RemovalRequest& request, const RemovalFacts& facts) {
    return facts.has_tree && facts.owns_tree() && (request.kind != Kind::stop || request.remove_worktree);
}

bool wants_tree_forgotten(const RemovalRequest& request, const RemovalFacts& facts) {
    return facts.has_tree && facts.owns_tree() && request.remove_record && !wants_tree_removed(request, facts);
}

bool wants_branch_removed(const RemovalRequest& request, const RemovalFacts& facts) {
    return !facts.tip.empty() && facts.owns_branch() &&
           (request.kind == Kind::stop ? request.remove_branch : request.kind == Kind::sweep || has_landed(facts));
}

Removal decide_removal(const RemovalRequest& request, const RemovalFacts& facts) {
    const bool stopping = request.kind == Kind::stop;
    Removal row{.id = facts.record.id,
                .reason = reason_to_list(request, facts),
                .worktree = facts.has_tree ? Fate::kept : Fate::none,
                .branch = facts.tip.empty() ? Fate::none : Fate::kept,
                .record = Fate::kept};
    if (request.kind == Kind::sweep && is_reverted(facts)) {
        row.kept.push_back(kept_line(facts.record.tree->branch, not_landed(facts)));
        return row;
    }
    if (request.kind == Kind::sweep && facts.record.shares_tree && facts.tree_obstacle) {
        row.kept.push_back(kept_line(row.id, {"the tree that it shares stays"}));
        return row;
    }
    if (wants_tree_forgotten(request, facts) && facts.contents.obstacle) {
        row.kept.push_back(kept_line(row.id + " and its tree", *facts.contents.obstacle));
        return row;
    }
    if (wants_tree_removed(request, facts)) {
        if (const auto& obstacle = facts.tree_obstacle ? facts.tree_obstacle : facts.contents.obstacle) {
            row.kept.push_back(kept_line(row.id + " and its tree", *obstacle));
            return row;
        }
        row.worktree = Fate::removed;
        row.trashed = facts.contents.ignored;
    } else if (facts.has_tree && !facts.owns_tree() && !facts.record.shares_tree &&
               (!stopping || request.remove_worktree)) {
        row.kept.push_back(kept_line("the tree of " + row.id,
                                     {"roost did not make it", "Remove it: git worktree remove " +
                                                                   shell_quote(facts.record.tree->path.native())}));
    }
    decide_branch(request, facts, row);
    if (!stopping || request.remove_record) {
        row.record = Fate::removed;
    }
    return row;
}

} // namespace roost::fleet
