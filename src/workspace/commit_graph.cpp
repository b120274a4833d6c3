#include "roost/workspace/commit_graph.h"

#include <set>

#include "roost/git/objects.h"

namespace roost::workspace {

git::Git literal_history(const git::Git& git) {
    return git.with_env("GIT_NO_REPLACE_OBJECTS", "1")
        .with_env("GIT_GRAFT_FILE", "/dev/null/none")
        .with_env("GIT_NO_LAZY_FETCH", "1")
        .with_env("GIT_ALLOW_PROTOCOL", "none");
}

git::Git literal_git_dir(const fs::path& git_dir) {
    return literal_history(git::Git(git_dir)).with_env("GIT_DIR", git_dir);
}

CommitGraph::CommitGraph(const git::Git& git, const Strings& tips, const Strings& excluded) {
    if (tips.empty()) {
        return;
    }
    const std::string listing =
        git.output({"rev-list", "--parents", "--topo-order", "--stdin"},
                   git::terminated(tips, '\n') + (excluded.empty() ? "" : "^" + join(excluded, "\n^") + "\n"));
    for (const std::string& line : split(listing, '\n')) {
        const Strings ids = split(line, ' ');
        m_places[ids.at(0)] = m_commits.size();
        m_commits.push_back({ids[0], {ids.begin() + 1, ids.end()}});
    }
}

std::size_t CommitGraph::place(const std::string& commit) const {
    const auto found = m_places.find(commit);
    return found == m_places.end() ? m_commits.size() : found->second;
}

Strings CommitGraph::reach(const std::string& tip, const std::function<bool(const std::string&)>& stops) const {
    Strings reached;
    for (std::set<std::size_t> next{place(tip)}; !next.empty() && *next.begin() < m_commits.size();) {
        const Commit& commit = m_commits[next.extract(next.begin()).value()];
        if (!stops || !stops(commit.id)) {
            reached.push_back(commit.id);
            for (const std::string& parent : commit.parents) {
                next.insert(place(parent));
            }
        }
    }
    return reached;
}

bool CommitGraph::descends(const std::string& commit, const std::string& ancestor) const {
    const std::size_t limit = place(ancestor);
    const Strings reached = reach(commit, [&](const std::string& other) { return place(other) > limit; });
    return !reached.empty() && reached.back() == ancestor;
}

std::map<std::string, std::vector<LogEntry>> read_reflogs(const git::Git& git, const Strings& refs) {
    std::map<std::string, std::vector<LogEntry>> logs;
    if (refs.empty()) {
        return logs;
    }
    const Strings args{"log",    "--walk-reflogs", "--ignore-missing", "--no-show-signature", "--format=%gD %H %gs",
                       "--stdin"};
    for (const std::string& line : split(git.output(args, git::terminated(refs, '\n')), '\n')) {
        const std::size_t commit = line.find("} ", line.find("@{")) + 2;
        const std::size_t message = line.find(' ', commit);
        logs[line.substr(0, line.find("@{"))].push_back(
            {line.substr(commit, message - commit), line.substr(message + 1)});
    }
    return logs;
}

} // namespace roost::workspace
