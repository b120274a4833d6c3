#pragma once

#include <unordered_map>

#include "roost/git/git.h"

namespace roost::workspace {

/// git as proofs need it: it sees the commits as they are stored, not as grafts or replace refs present them,
/// and never goes to the network for a missing object.
git::Git literal_history(const git::Git& git);

/// The same for a git folder, which is named outright: the user's config may forbid git to discover one.
git::Git literal_git_dir(const fs::path& git_dir);

/// The commits that some tips reach and others do not, read with one git call.
class CommitGraph {
public:
    CommitGraph(const git::Git& git, const Strings& tips, const Strings& excluded);

    bool has(const std::string& commit) const { return m_places.contains(commit); }

    /// Children come before their parents; a commit outside the graph comes last.
    std::size_t place(const std::string& commit) const;

    /// Also those outside the graph. The commit must be in it.
    const Strings& parents(const std::string& commit) const { return m_commits[m_places.at(commit)].parents; }

    /// The commits of the graph that `tip` reaches without passing one that `stops`, in order.
    Strings reach(const std::string& tip, const std::function<bool(const std::string&)>& stops = {}) const;

    /// Whether `ancestor`, which is in the graph, is `commit` or comes before it.
    bool descends(const std::string& commit, const std::string& ancestor) const;

private:
    struct Commit {
        std::string id;
        Strings parents;
    };

    std::vector<Commit> m_commits;
    std::unordered_map<std::string, std::size_t> m_places;
};

/// The commits that each of these refs has been at, with the reflog's messages; newest first.
struct LogEntry {
    std::string commit;
    std::string message;
};
std::map<std::string, std::vector<LogEntry>> read_reflogs(const git::Git& git, const Strings& refs);

} // namespace roost::workspace
