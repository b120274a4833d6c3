#include "roost/fleet/insights.h"

#include <algorithm>
#include <mutex>

#include "roost/store/insights.h"
#include "roost/store/status.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::fleet {
namespace {

using Records = std::vector<store::Record>;
using Surveys = std::map<std::string, workspace::Survey>;

constexpr Time fresh_span = 2000;

/// The commit that each agent's tree has checked out, by id. A tree that is gone has none.
std::map<std::string, std::string> read_heads(const git::Git& git, const Records& records) {
    std::map<fs::path, std::string> by_path;
    for (const git::Worktree& tree : git::list_worktrees(git)) {
        by_path[tree.path] = tree.missing ? "" : tree.head;
    }
    std::map<std::string, std::string> heads;
    for (const store::Record& record : records) {
        if (const std::string& head = by_path[record.tree.value().path]; !head.empty()) {
            heads[record.id] = head;
        }
    }
    return heads;
}

/// `looked` gets the ids of the trees that had to be looked at.
Surveys current_surveys(const git::Git& git, const Records& records, Strings& looked, Console& console) {
    const auto heads = read_heads(git, records);
    Surveys surveys;
    Records moved;
    for (const store::Record& record : records) {
        if (const auto head = heads.find(record.id); head != heads.end()) {
            workspace::Survey survey = workspace::load_survey(record.id);
            if (survey.head.empty() && record.tree.value().base == head->second) {
                survey.head = head->second; // its first turn has not ended
            }
            if (survey.head == head->second) {
                surveys[record.id] = std::move(survey);
            } else {
                moved.push_back(record);
            }
        }
    }
    looked = survey_trees(moved, 0ms, console);
    for (const std::string& id : looked) {
        surveys[id] = workspace::load_survey(id);
    }
    return surveys;
}

/// The caller's list may be older than the standings, and dropping an agent would cost all its comparisons.
void add_known(Records& records, const Strings& known, const fs::path& common_dir) {
    std::set<std::string> missing(known.begin(), known.end());
    for (const store::Record& record : records) {
        missing.erase(record.id);
    }
    for (const std::string& id : missing) {
        try {
            auto record = store::find_record(id);
            if (record && record->tree && !record->shares_tree && record->git_dir == common_dir) {
                records.push_back(std::move(*record));
            }
        } catch (const Error&) {
            continue; // `ls` reports a damaged record
        }
    }
}

/// Without a main branch, the agents' work is measured from where one of them started.
git::MainBranch main_or_base(const git::Git& git, const store::Record& record) {
    const store::Tree& tree = record.tree.value();
    const git::MainBranch main =
        git::find_main_branch(git::list_refs(git), config::load_settings(record.project).main_branch, tree.main_hint);
    return main.local.empty() && main.remote.empty() ? git::MainBranch{tree.base.substr(0, 8), tree.base} : main;
}

bool publish(const std::string& id, const workspace::Standing& standing, const std::string& main_branch) {
    return store::update_insights(id, [&](store::Insights& insights) {
        insights.ahead = standing.ahead;
        insights.behind = standing.behind;
        insights.conflicts = standing.main_clashes.empty() ? Strings{} : Strings{main_branch};
        for (const auto& clash : standing.clashes) {
            insights.conflicts.push_back(clash.first);
        }
    });
}

bool withdraw(const std::string& id) {
    return store::update_insights(id, [](store::Insights& insights) {
        insights.dirty = false;
        insights.conflicts.clear();
    });
}

} // namespace

Strings survey_trees(const Records& records, Duration budget, Console& console) {
    if (records.empty()) {
        return {};
    }
    const config::Settings settings = config::load_settings(records[0].project);
    const Time deadline = now() + budget.count();
    std::mutex mutex;
    Strings looked;
    parallel_for(records.size(), [&](std::size_t i) {
        try {
            if (budget == 0ms || now() < deadline) {
                workspace::survey_tree(records[i], settings);
                const std::lock_guard lock(mutex);
                looked.push_back(records[i].id);
            }
        } catch (const std::exception& error) {
            const std::lock_guard lock(mutex);
            console.warn(formatted("cannot look at the tree of {}: {}", records[i].id, error.what()));
        }
    });
    return looked;
}

Records by_staleness(Records records) {
    std::map<std::string, std::pair<bool, Time>> ranks;
    for (const store::Record& record : records) {
        ranks[record.id] = {store::load_status(record.id).state != store::State::working,
                            workspace::load_survey(record.id).time};
    }
    std::erase_if(records, [&](const store::Record& record) { return now() - ranks[record.id].second < fresh_span; });
    std::ranges::sort(records, {}, [&](const store::Record& record) { return ranks[record.id]; });
    return records;
}

Refreshed refresh_insights(const fs::path& common_dir, Records records, Console& console) {
    const FileLock lock(make_private_dir(run_dir() / "locks") / ("standings-" + fingerprint(common_dir.native())));
    workspace::Standings last = workspace::load_standings(common_dir);
    Strings known;
    for (const auto& agent : last.agents) {
        known.push_back(agent.first);
    }
    add_known(records, known, common_dir);
    Refreshed refreshed;
    if (!records.empty()) {
        const store::Record& first = records[0];
        const git::Git git(first.project);
        const Surveys surveys = current_surveys(git, records, refreshed.changed, console);
        const git::MainBranch main = main_or_base(git, first);
        refreshed.main_branch = main.name;
        refreshed.standings = workspace::update_standings(git, common_dir, std::move(last), surveys, main);
    }
    workspace::save_standings(common_dir, refreshed.standings);
    for (const auto& [id, standing] : refreshed.standings.agents) {
        if (publish(id, standing, refreshed.main_branch)) {
            refreshed.changed.push_back(id);
        }
    }
    for (const std::string& id : known) {
        if (!refreshed.standings.agents.contains(id) && withdraw(id)) {
            refreshed.changed.push_back(id);
        }
    }
    return refreshed;
}

} // namespace roost::fleet
