#include "roost/workspace/landed.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "roost/git/objects.h"
#include "roost/workspace/commit_graph.h"
#include "roost/workspace/replay.h"

namespace roost::workspace {
namespace {

using Proof = Landed::Proof;
using Commits = std::unordered_set<std::string>;

/// A run of commits that may have reached the main branch.
struct Claim {
    Step whole;
    std::vector<Step> commits;
    Strings merges;
    std::string fork;    ///< what came before this commit cannot be its landing
    bool merged = false; ///< it is on the main branch as it is
};

/// One branch's claims. The last two are made only if its base is not on the main branch either.
struct Claims {
    std::optional<Claim> all;
    Strings catch_ups; ///< the merges of the main branch that it ends with
    std::optional<Claim> before_catch_ups;
    std::optional<Claim> above_base;
    std::optional<Claim> below_base;
};

/// How often the branch moved other than by catching up with the main branch, if its reflog tells.
std::size_t own_moves(const std::vector<LogEntry>& log, const std::string& main) {
    if (log.empty() || !log.back().message.starts_with("branch: Created")) {
        return SIZE_MAX;
    }
    return std::count_if(log.begin(), log.end() - 1, [&](const LogEntry& entry) {
        const std::string text = replace_all(entry.message, "origin/", "");
        return !(text.starts_with("pull") && (text.ends_with(": Fast-forward") || text.contains("(finish)"))) &&
               !text.starts_with("rebase (finish)") && text != "merge " + main + ": Fast-forward" &&
               text != "reset: moving to " + main;
    });
}

/// Of these merges, those that hold a change of their own, such as a resolved conflict.
Commits merges_with_changes(const git::Git& git, const Strings& merges) {
    Commits found;
    if (merges.empty()) {
        return found;
    }
    const Commits asked(merges.begin(), merges.end());
    std::string merge;
    for (const std::string& line :
         split(git.output({"diff-tree", "--stdin", "--cc", "--no-textconv", "--ignore-submodules=none"},
                          git::terminated(merges, '\n')),
               '\n')) {
        if (asked.contains(line)) {
            merge = line;
        } else if (line.starts_with("diff ")) {
            found.insert(merge);
        }
    }
    return found;
}

/// Judges branches against one head of the main branch.
class Prover {
public:
    Prover(const git::Git& git, const CommitGraph& graph, const std::string& head)
        : m_git(git), m_graph(graph), m_history(graph.reach(head)), m_on_main(m_history.begin(), m_history.end()) {}

    Claims claim(const Work& work, std::size_t moves) {
        if (on_main(work.tip)) {
            return {.all = claim_merged(work, moves)};
        }
        Claims claims{.all = claim_copied(work.tip, {})};
        std::string tip = work.tip;
        while (!on_main(tip) && m_graph.parents(tip).size() == 2 && on_main(m_graph.parents(tip)[1])) {
            claims.catch_ups.push_back(std::exchange(tip, m_graph.parents(tip).front()));
        }
        if (tip != work.tip && !on_main(tip)) {
            claims.before_catch_ups = claim_copied(tip, {});
        }
        if (!on_main(work.base) && m_graph.descends(work.tip, work.base)) {
            const Strings below = m_graph.reach(work.base, [&](const auto& commit) { return on_main(commit); });
            claims.above_base = claim_copied(work.tip, {below.begin(), below.end()});
            claims.below_base = claim_copied(work.base, {});
        }
        return claims;
    }

    /// Compares every claim made so far with the main branch's commits.
    void search() {
        if (m_wanted.empty()) {
            return;
        }
        m_replays = find_replays(m_git, {m_wanted.begin(), m_wanted.end()}, steps_of(m_graph, m_history));
        m_impure_merges = merges_with_changes(m_git, m_merges);
    }

    Landed judge(const Claims& claims, const Work& work) const {
        Landed landed = judge(claims.all);
        if (!landed && landed.reverted_by.empty() && are_pure(claims.catch_ups)) {
            landed = judge(claims.before_catch_ups);
        }
        if (!landed && landed.reverted_by.empty() && claims.above_base) {
            landed = judge(claims.above_base);
            landed.rests_on = landed && !judge(claims.below_base) ? work.base : "";
        }
        return landed;
    }

private:
    const git::Git& m_git;
    const CommitGraph& m_graph;
    Strings m_history;
    Commits m_on_main;
    std::set<Step> m_wanted;
    Strings m_merges;
    std::map<Step, Replays> m_replays;
    Commits m_impure_merges;

    /// The graph leaves out only what every head and tip descends from.
    bool on_main(const std::string& commit) const { return !m_graph.has(commit) || m_on_main.contains(commit); }

    Claim wanted(Claim claim) {
        m_wanted.insert(claim.whole);
        m_wanted.insert(claim.commits.begin(), claim.commits.end());
        append(m_merges, claim.merges);
        return claim;
    }

    std::optional<Claim> claim_merged(const Work& work, std::size_t moves) {
        if (moves == 0 || !m_graph.has(work.tip) || m_graph.descends(work.base, work.tip)) {
            return std::nullopt;
        }
        Claim claim{.whole = {work.tip, work.tip}, .fork = work.tip, .merged = true};
        // After a rebase, the commits between base and tip are not all its own.
        for (std::string& at = claim.whole.from;
             moves-- > 0 && at != work.base && m_graph.has(at) && !m_graph.parents(at).empty();) {
            claim.commits.push_back({m_graph.parents(at)[0], at});
            at = claim.commits.back().from;
        }
        return wanted(std::move(claim));
    }

    std::optional<Claim> claim_copied(const std::string& tip, const Commits& below) {
        const auto outside = [&](const std::string& commit) { return on_main(commit) || below.contains(commit); };
        const auto take_newer = [&](std::string& kept, const std::string& commit) {
            kept = kept.empty() || m_graph.place(commit) < m_graph.place(kept) ? commit : kept;
        };
        Claim claim{.whole = {.to = tip}};
        for (const std::string& commit : m_graph.reach(tip, outside)) {
            const Strings& parents = m_graph.parents(commit);
            if (parents.empty()) {
                return std::nullopt; // unrelated history, or the edge of a shallow clone
            }
            if (parents.size() == 1) {
                claim.commits.push_back({parents[0], commit});
            } else {
                claim.merges.push_back(commit);
            }
            for (const std::string& parent : parents) {
                if (outside(parent)) {
                    take_newer(claim.whole.from, parent);
                }
            }
        }
        claim.fork = claim.whole.from;
        return wanted(std::move(claim));
    }

    /// The newest of these that came after the claim's fork.
    std::string newest(const Strings& commits, const Claim& claim, const Commits& except = {}) const {
        std::string found;
        for (const std::string& commit : commits) {
            if (m_graph.place(commit) < m_graph.place(found) && !except.contains(commit) &&
                !m_graph.descends(claim.fork, commit)) {
                found = commit;
            }
        }
        return found;
    }

    bool are_pure(const Strings& merges) const {
        return std::ranges::none_of(merges, [&](const std::string& merge) { return m_impure_merges.contains(merge); });
    }

    bool each_commit_copied(const Claim& claim) const {
        std::map<std::string, std::size_t> uses; // a change made twice needs two copies
        const auto copied = [&](const Step& step) {
            const Replays& replays = m_replays.at(step);
            return replays.empty || std::ranges::any_of(replays.made_by, [&](const std::string& copy) {
                       return !m_graph.descends(claim.fork, copy) && uses[copy]++ == 0;
                   });
        };
        return are_pure(claim.merges) &&
               std::ranges::any_of(claim.commits, [&](const Step& step) { return !m_replays.at(step).empty; }) &&
               std::ranges::all_of(claim.commits, copied);
    }

    std::string find_revert(const Claim& claim) const {
        Commits copies; // a branch may itself take a commit back
        for (const Step& step : claim.commits) {
            copies.insert(m_replays.at(step).made_by.begin(), m_replays.at(step).made_by.end());
        }
        const std::size_t landed_whole = m_graph.place(newest(m_replays.at(claim.whole).made_by, claim));
        std::vector<Step> steps = claim.commits;
        steps.push_back(claim.whole);
        for (const Step& step : steps) {
            const Replays& replays = m_replays.at(step);
            std::string revert = newest(replays.undone_by, claim, copies);
            if (m_graph.place(revert) < std::min(landed_whole, m_graph.place(newest(replays.made_by, claim)))) {
                return revert;
            }
        }
        return {};
    }

    Landed judge(const std::optional<Claim>& claim) const {
        if (!claim || (!claim->merged && m_replays.at(claim->whole).empty)) {
            return {};
        }
        const Proof proof = claim->merged                                                 ? Proof::merged
                            : !newest(m_replays.at(claim->whole).made_by, *claim).empty() ? Proof::squashed
                            : each_commit_copied(*claim)                                  ? Proof::rebased
                                                                                          : Proof::none;
        const std::string revert = proof == Proof::none ? "" : find_revert(*claim);
        return {.proof = revert.empty() ? proof : Proof::none, .reverted_by = revert};
    }
};

/// What is still there of these commits: an abandoned base may have been collected.
Commits existing(const git::Git& git, const Strings& commits) {
    const Strings found = split(
        git.output({"rev-list", "--ignore-missing", "--no-walk", "--stdin"}, git::terminated(commits, '\n')), '\n');
    return {found.begin(), found.end()};
}

/// All history since the newest commit that these share.
CommitGraph history_between(const git::Git& git, const Commits& commits) {
    const Strings tips(commits.begin(), commits.end());
    Strings args{"merge-base", "--octopus"};
    append(args, tips);
    return {git, tips, split(git.attempt(args).out, '\n')};
}

/// The local and the remote head, less one that the other includes.
Strings main_heads(const CommitGraph& graph, const git::MainBranch& main) {
    const auto includes = [&](const std::string& head, const std::string& other) {
        return !head.empty() && (!graph.has(other) || graph.descends(head, other));
    };
    if (includes(main.local, main.remote)) {
        return {main.local};
    }
    return includes(main.remote, main.local) ? Strings{main.remote} : Strings{main.local, main.remote};
}

} // namespace

std::vector<Landed> find_landed(const git::Git& repository, const git::MainBranch& main,
                                const std::vector<Work>& works) {
    std::vector<Landed> results(works.size());
    std::vector<std::size_t> moved;
    Strings commits{main.local, main.remote};
    std::erase(commits, "");
    Strings refs;
    for (std::size_t index = 0; index < works.size() && !commits.empty(); ++index) {
        if (const Work& work = works[index]; !work.tip.empty() && !work.base.empty() && work.tip != work.base) {
            moved.push_back(index);
            append(commits, {work.tip, work.base});
            refs.push_back("refs/heads/" + work.branch);
        }
    }
    if (moved.empty()) {
        return results;
    }
    const git::Git git = literal_history(repository);
    const CommitGraph graph = history_between(git, existing(git, commits));
    auto logs = read_reflogs(git, refs);
    for (const std::string& head : main_heads(graph, main)) {
        Prover prover(git, graph, head);
        std::map<std::size_t, Claims> claims;
        for (const std::size_t index : moved) {
            claims[index] = prover.claim(works[index], own_moves(logs["refs/heads/" + works[index].branch], main.name));
        }
        prover.search();
        for (const auto& [index, made] : claims) {
            Landed landed = prover.judge(made, works[index]);
            if (!landed.reverted_by.empty() || (!results[index] && results[index].reverted_by.empty())) {
                results[index] = std::move(landed);
            }
        }
    }
    return results;
}

} // namespace roost::workspace
