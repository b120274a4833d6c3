#include "roost/fleet/conflicts.h"

#include "roost/fleet/insights.h"
#include "roost/ipc/client.h"

namespace roost::fleet {
namespace {

using Records = std::vector<store::Record>;

/// Every agent with a tree in one of the repositories of `ids`: any of them may be the other side of a clash.
std::map<fs::path, Records> neighbours(const std::set<std::string>& ids) {
    std::map<fs::path, Records> repositories;
    std::set<fs::path> wanted;
    for (store::Record& record : store::load_records()) {
        if (ids.contains(record.id)) {
            wanted.insert(record.git_dir);
        }
        if (record.tree && !record.shares_tree && path_taken(record.tree->path)) {
            repositories[record.git_dir].push_back(std::move(record));
        }
    }
    std::erase_if(repositories, [&](const auto& repository) { return !wanted.contains(repository.first); });
    return repositories;
}

void add_conflicts(std::vector<Conflict>& conflicts, const Refreshed& refreshed, const std::set<std::string>& ids,
                   const fs::path& project) {
    for (const auto& [id, standing] : refreshed.standings.agents) {
        if (!ids.contains(id)) {
            continue;
        }
        if (const workspace::Paths& files = standing.main_clashes; !files.empty()) {
            conflicts.push_back({id, refreshed.main_branch, true, {files.begin(), files.end()}, project});
        }
        for (const auto& [other, files] : standing.clashes) {
            if (id < other || !ids.contains(other)) {
                conflicts.push_back({id, other, false, {files.begin(), files.end()}, project});
            }
        }
    }
}

} // namespace

std::vector<Conflict> find_conflicts(const Strings& ids, Console& console) {
    const std::set<std::string> asked(ids.begin(), ids.end());
    std::vector<Conflict> conflicts;
    for (const auto& [common_dir, records] : neighbours(asked)) {
        console.progress("Looking at " + count_of(records.size(), "tree"));
        Strings changed = survey_trees(records, 0ms, console);
        const Refreshed refreshed = refresh_insights(common_dir, records, console);
        console.progress("");
        add_conflicts(conflicts, refreshed, asked, records[0].project);
        append(changed, refreshed.changed);
        ipc::reload(changed);
    }
    return conflicts;
}

} // namespace roost::fleet
