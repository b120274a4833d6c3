#include "roost/workspace/snapshot.h"

#include <algorithm>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

#include "roost/git/objects.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::workspace {
namespace {

/// Stands in for a tree's index.
class IndexCopy {
public:
    IndexCopy(const git::Git& git, const fs::path& original, const fs::path& copy)
        : m_git(git.with_env("GIT_INDEX_FILE", copy)) {
        // If status may save what it learns in the copy, later calls do not hash the same files again. It would also
        // write to a submodule's own index.
        if (!path_taken(git.dir() / ".gitmodules")) {
            m_git = m_git.with_env("GIT_OPTIONAL_LOCKS", "1");
        }
        if (!path_taken(original)) {
            run({"read-tree", "HEAD"});
            return;
        }
        // git distrusts the entries that are as new as their index, so the copy must not look newer.
        const auto written = fs::last_write_time(original);
        fs::copy_file(original, copy, fs::copy_options::overwrite_existing);
        fs::last_write_time(copy, written);
    }

    std::string run(const Strings& args, std::string input = {}) const {
        return m_git.output(configured(args), std::move(input));
    }

    void update(Strings options, const Strings& paths) const {
        if (!paths.empty()) {
            options.insert(options.begin(), "update-index");
            append(options, {"-z", "--stdin"});
            run(options, git::terminated(paths, '\0'));
        }
    }

    std::string write_tree() const { return std::string(trim(run({"write-tree"}))); }

private:
    git::Git m_git;

    static Strings configured(const Strings& args) {
        Strings all{"-c", "core.splitIndex=false", "-c", "core.ignoreStat=false",
                    "-c", "core.safecrlf=false",   "-c", "core.hooksPath=/dev/null"};
        append(all, args);
        return all;
    }
};

/// What `git status` shows of one path.
struct Entry {
    char staged;
    char unstaged;
    std::string path;

    bool unmerged() const {
        return staged == 'U' || unstaged == 'U' || (staged == unstaged && (staged == 'A' || staged == 'D'));
    }
    bool is_new() const { return staged == '?' || staged == 'A' || unstaged == 'A'; }
};

/// Fills in the head, its branch and its tree. Returns the tree's index file.
fs::path read_head(const git::Git& git, Snapshot& snapshot) {
    const Outcome outcome = git.attempt(
        {"rev-parse", "--show-cdup", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD", "--absolute-git-dir"});
    const Strings lines = split(outcome.out, '\n');
    if (lines.empty() || !lines[0].empty()) {
        throw Error(formatted("{} is no longer a git checkout", show_path(git.dir())),
                    "If it was moved or lost its .git file, try `git worktree repair`.");
    }
    if (!outcome.ok()) {
        throw Error(formatted("the branch in {} has no commit yet", show_path(git.dir())), "Make a first commit.");
    }
    const std::string_view heads = "refs/heads/";
    snapshot.head = lines.at(1);
    snapshot.tree = lines.at(2);
    snapshot.branch = lines.at(3).starts_with(heads) ? lines[3].substr(heads.size()) : "";
    return fs::path(join({lines.begin() + 4, lines.end()}, "\n")) / "index";
}

/// Makes git look at files marked assume-unchanged or skip-worktree. Absent files of a sparse checkout stay marked.
void reveal_hidden(const IndexCopy& index, const fs::path& top) {
    Strings assumed;
    Strings skipped;
    for (const std::string& line : split(index.run({"ls-files", "-v", "-z", "--sparse"}), '\0')) {
        if (line[0] == 'h' || line[0] == 's') {
            assumed.push_back(line.substr(2));
        }
        if ((line[0] == 'S' || line[0] == 's') && !line.ends_with('/') && path_taken(top / line.substr(2))) {
            skipped.push_back(line.substr(2));
        }
    }
    index.update({"--no-assume-unchanged"}, assumed);
    index.update({"--no-skip-worktree"}, skipped);
}

std::vector<Entry> read_status(const IndexCopy& index) {
    std::vector<Entry> entries;
    const Strings args{"status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=none"};
    for (const std::string& line : split(index.run(args), '\0')) {
        entries.push_back({line.at(0), line.at(1), line.substr(3)});
    }
    return entries;
}

bool can_hold(const fs::path& file, std::int64_t max_file) {
    struct stat info{};
    if (lstat(file.c_str(), &info) != 0 || S_ISLNK(info.st_mode) || S_ISDIR(info.st_mode)) {
        return true;
    }
    return S_ISREG(info.st_mode) && (max_file == 0 || info.st_size <= max_file) && access(file.c_str(), R_OK) == 0;
}

/// What takes the index to the files on disk.
struct Updates {
    Strings removed;
    Strings read;
};

Updates sort_entries(const std::vector<Entry>& entries, const store::Tree& tree, std::int64_t max_file,
                     Snapshot& snapshot) {
    std::set<std::string> placed(tree.links.begin(), tree.links.end());
    placed.insert(tree.copies.begin(), tree.copies.end());
    std::set<std::string> uncommitted;
    Updates updates;
    for (const Entry& entry : entries) {
        if (entry.is_new() && placed.contains(entry.path)) {
            updates.removed.push_back(entry.path);
            continue;
        }
        uncommitted.insert(entry.path);
        if (entry.unstaged == ' ') {
            continue;
        }
        if (entry.unstaged == 'D' && !entry.unmerged()) {
            updates.removed.push_back(entry.path);
        } else if (!entry.path.ends_with('/') && (entry.unmerged() || can_hold(tree.path / entry.path, max_file))) {
            updates.read.push_back(entry.path);
        } else {
            snapshot.skipped.push_back(entry.path);
        }
    }
    snapshot.uncommitted.assign(uncommitted.begin(), uncommitted.end());
    return updates;
}

std::string commit_tree(const git::Git& git, const std::string& tree, const Strings& parents,
                        const std::string& message) {
    git::Git as_roost = git;
    for (const std::string role : {"GIT_AUTHOR_", "GIT_COMMITTER_"}) {
        as_roost = as_roost.with_env(role + "NAME", "roost").with_env(role + "EMAIL", "roost@localhost");
    }
    Strings args{"commit-tree", "--no-gpg-sign", tree};
    for (const std::string& parent : parents) {
        append(args, {"-p", parent});
    }
    return as_roost.line(args, message + "\n");
}

} // namespace

Snapshot take_snapshot(const git::Git& git, const store::Tree& tree, const SnapshotOptions& options) {
    Snapshot snapshot;
    const ScratchFile scratch;
    const IndexCopy index(git, read_head(git, snapshot), options.index.empty() ? scratch.path() : options.index);
    reveal_hidden(index, tree.path);
    const std::vector<Entry> entries = read_status(index);
    const Updates updates = sort_entries(entries, tree, options.max_file, snapshot);
    if (snapshot.uncommitted.empty() && options.index.empty()) {
        return snapshot;
    }
    const auto is_staged = [](const Entry& entry) { return entry.staged != ' ' && entry.staged != '?'; };
    if (std::ranges::any_of(entries, is_staged) && std::ranges::none_of(entries, &Entry::unmerged)) {
        snapshot.staged = index.write_tree();
    }
    index.update({"--force-remove"}, updates.removed);
    index.update({"--add", "--remove", "--replace"}, updates.read);
    snapshot.tree = index.write_tree();
    return snapshot;
}

std::string commit_snapshot(const git::Git& git, const Snapshot& snapshot, const std::string& message) {
    Strings parents{snapshot.head};
    if (!snapshot.staged.empty() && snapshot.staged != snapshot.tree) {
        parents.push_back(commit_tree(git, snapshot.staged, parents, "What was staged"));
    }
    return commit_tree(git, snapshot.tree, parents, message);
}

} // namespace roost::workspace
