#include "roost/workspace/standings.h"

#include <algorithm>

#include "roost/git/objects.h"
#include "roost/workspace/checkpoint.h"
#include "roost/workspace/history.h"

namespace roost::workspace {
namespace {

using Ids = std::set<std::string>;
using Trees = std::map<std::string, std::string>; ///< by commit

/// The tree of each commit, in one call.
Trees trees_of(const git::Git& git, Ids commits) {
    commits.erase("");
    Strings args{"rev-parse"};
    for (const std::string& commit : commits) {
        args.push_back(commit + "^{tree}");
    }
    const Strings found = commits.empty() ? Strings{} : split(git.output(args), '\n');
    Trees trees;
    for (const std::string& commit : commits) {
        trees.emplace(commit, found.at(trees.size()));
    }
    return trees;
}

/// Nothing is known of a skipped file's content, so any other change to it clashes.
void add_skipped(Paths& clashes, const Standing& standing, const Paths& others) {
    for (const std::string& path : standing.skipped) {
        if (others.contains(path)) {
            clashes.insert(path);
        }
    }
}

class Update {
public:
    Update(const git::Git& git, const fs::path& common_dir, Standings& standings)
        : m_git(git), m_common_dir(common_dir), m_agents(standings.agents), m_mains(standings.main_tips) {}

    /// Takes in the surveys, and forgets the agents that have none.
    void absorb(const std::map<std::string, Survey>& surveys, bool main_moved) {
        std::erase_if(m_agents, [&](const auto& agent) { return !surveys.contains(agent.first); });
        for (const auto& [id, survey] : surveys) {
            Standing& standing = m_agents[id];
            if (std::tie(standing.head, standing.tree, standing.skipped) !=
                std::tie(survey.head, survey.tree, survey.skipped)) {
                standing = {.head = survey.head, .tree = survey.tree, .skipped = survey.skipped};
                m_changed.insert(id);
            }
            if (main_moved || m_changed.contains(id)) {
                m_displaced.insert(id);
            }
        }
    }

    void run() {
        if (!m_displaced.empty()) {
            compare_with_main(measure());
        }
        for (auto& agent : m_agents) {
            std::erase_if(agent.second.clashes, [&](const auto& clash) {
                return m_changed.contains(agent.first) || m_changed.contains(clash.first) ||
                       !m_agents.contains(clash.first);
            });
        }
        compare_pairs(overlapping_pairs());
    }

private:
    using Pairs = std::vector<std::pair<std::string, std::string>>;

    /// The commit that work would be merged into, and where each agent that has any parts from it.
    struct Target {
        std::string commit;
        std::map<std::string, std::string> bases;
    };

    const git::Git& m_git;
    const fs::path& m_common_dir;
    std::map<std::string, Standing>& m_agents;
    const Strings& m_mains;
    Ids m_changed;   ///< its own changes are not those that were compared
    Ids m_displaced; ///< it or the main branch has moved

    History history_of(const Ids& ids, const Strings& mains) const {
        Strings heads;
        for (const std::string& id : ids) {
            heads.push_back(m_agents.at(id).head);
        }
        return {m_git, heads, mains};
    }

    /// Each further folder slows git's search for an object, so only the records that are needed take part.
    git::ScratchObjects objects_of(const Ids& ids) const {
        std::vector<fs::path> folders{m_common_dir / "objects"};
        std::ranges::transform(ids, std::back_inserter(folders), record_objects);
        return {m_git, folders};
    }

    Target measure() {
        History history = history_of(m_displaced, m_mains);
        const bool origin_leads = history.merge_base(m_mains.front(), m_mains.back()) == m_mains.front();
        Target target{.commit = origin_leads ? m_mains.back() : m_mains.front()};
        for (const std::string& id : m_displaced) {
            Standing& standing = m_agents.at(id);
            const History::Distance distance = history.distance(standing.head);
            if (std::exchange(standing.fork, distance.fork) != distance.fork) {
                m_changed.insert(id);
            }
            standing.ahead = distance.ahead;
            standing.behind = distance.behind;
            standing.main_clashes.clear();
            if (!standing.tree.empty() && !standing.fork.empty()) {
                target.bases[id] =
                    distance.behind == 0 ? target.commit : history.merge_base(standing.head, target.commit);
            }
        }
        return target;
    }

    /// Finds what the changed agents touched, and returns what the main branch has since each of their bases.
    std::map<std::string, Paths> read_paths(const Target& target, Trees& trees, const git::Git& git) {
        std::map<std::string, git::TreePair> own;
        std::map<std::string, git::TreePair> mains;
        std::vector<git::TreePair> pairs;
        for (const auto& [id, base] : target.bases) {
            if (m_changed.contains(id)) {
                pairs.push_back(own[id] = {trees[m_agents.at(id).fork], m_agents.at(id).tree});
            }
            if (!base.empty() && base != target.commit) {
                pairs.push_back(mains[base] = {trees[base], trees[target.commit]});
            }
        }
        const auto changes = git::compare_trees(git, pairs);
        for (const auto& [id, pair] : own) {
            Standing& standing = m_agents.at(id);
            standing.paths = touched_paths(changes.at(pair));
            standing.paths.insert(standing.skipped.begin(), standing.skipped.end());
        }
        std::map<std::string, Paths> on_main;
        for (const auto& [base, pair] : mains) {
            on_main[base] = touched_paths(changes.at(pair));
        }
        return on_main;
    }

    void compare_with_main(const Target& target) {
        Ids commits{target.commit};
        Ids ids;
        for (const auto& [id, base] : target.bases) {
            commits.insert({base, m_agents.at(id).fork});
            ids.insert(id);
        }
        Trees trees = trees_of(m_git, commits);
        const git::ScratchObjects objects = objects_of(ids);
        auto on_main = read_paths(target, trees, objects.git());
        std::vector<Match> matches;
        std::vector<Standing*> matched;
        for (const auto& [id, base] : target.bases) {
            if (Standing& standing = m_agents.at(id); overlap(standing.paths, on_main[base])) {
                add_skipped(standing.main_clashes, standing, on_main[base]);
                matches.push_back({trees[base], standing.tree, trees[target.commit], &standing.paths});
                matched.push_back(&standing);
            }
        }
        std::vector<Paths> clashes = find_clashes(objects.git(), matches);
        for (std::size_t i = 0; i < matched.size(); ++i) {
            matched[i]->main_clashes.merge(clashes[i]);
        }
    }

    Pairs overlapping_pairs() const {
        Pairs pairs;
        for (const std::string& id : m_changed) {
            const Paths& paths = m_agents.at(id).paths;
            for (const auto& [other, standing] : m_agents) {
                if ((other > id || !m_changed.contains(other)) && overlap(paths, standing.paths)) {
                    pairs.emplace_back(id, other);
                }
            }
        }
        return pairs;
    }

    void compare_pairs(Pairs pairs) {
        if (pairs.empty()) {
            return;
        }
        Ids ids;
        for (const auto& [left, right] : pairs) {
            ids.insert({left, right});
        }
        History history = history_of(ids, {});
        const auto base_of = [&](const auto& pair) {
            return history.merge_base(m_agents.at(pair.first).head, m_agents.at(pair.second).head);
        };
        std::erase_if(pairs, [&](const auto& pair) { return base_of(pair).empty(); });
        Ids bases;
        std::ranges::transform(pairs, std::inserter(bases, bases.end()), base_of);
        const auto trees = trees_of(m_git, bases);
        std::vector<Match> matches;
        for (const auto& pair : pairs) {
            const Standing& left = m_agents.at(pair.first);
            const Standing& right = m_agents.at(pair.second);
            matches.push_back({trees.at(base_of(pair)), left.tree, right.tree, &left.paths, &right.paths});
        }
        std::vector<Paths> clashes = find_clashes(objects_of(ids).git(), matches);
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            note_clash(pairs[i].first, pairs[i].second, std::move(clashes[i]));
        }
    }

    void note_clash(const std::string& one, const std::string& other, Paths files) {
        Standing& left = m_agents.at(one);
        Standing& right = m_agents.at(other);
        add_skipped(files, left, right.paths);
        add_skipped(files, right, left.paths);
        if (!files.empty()) {
            left.clashes[other] = right.clashes[one] = std::move(files);
        }
    }
};

} // namespace

Standings update_standings(const git::Git& git, const fs::path& common_dir, Standings last,
                           const std::map<std::string, Survey>& surveys, const git::MainBranch& main) {
    const bool main_moved = std::exchange(last.main_tips, main_tips(main)) != main_tips(main);
    Update update(git, common_dir, last);
    update.absorb(surveys, main_moved);
    update.run();
    return last;
}

} // namespace roost::workspace
