#include "roost/workspace/tree_check.h"

#include <algorithm>
#include <fnmatch.h>
#include <future>
#include <set>

#include "roost/git/objects.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/commit_graph.h"
#include "roost/workspace/snapshot.h"
#include "roost/workspace/tree_files.h"

namespace roost::workspace {
namespace {

/// Thrown from any depth of a look, which it ends.
[[noreturn]] void keep(const std::string& cause, const std::string& next_step) {
    throw Error(cause, next_step);
}

bool is_git_dir(const fs::path& folder) {
    return path_taken(folder / "HEAD") && path_taken(folder / "objects") && path_taken(folder / "refs");
}

/// Names both folders, so that neither discovery nor `core.worktree` can point git elsewhere.
git::Git git_in(const fs::path& checkout, const fs::path& git_dir) {
    return literal_history(git::Git(checkout)).with_env("GIT_DIR", git_dir).with_env("GIT_WORK_TREE", checkout);
}

struct Files {
    Strings changed;
    Strings untracked;
    Strings ignored;
};

Files read_status(const git::Git& git, bool alone) {
    Strings args;
    for (const char* setting : {"core.fsmonitor=false", "core.untrackedCache=false", "core.checkStat=default",
                                "core.trustctime=true", "status.showUntrackedFiles=all"}) {
        append(args, {"-c", setting});
    }
    append(args, {"-c", formatted("core.preloadIndex={}", alone), "status", "--porcelain", "-z", "--no-renames",
                  "--untracked-files=all", "--ignored=matching", "--ignore-submodules=none"});
    const Outcome outcome = git.attempt(args);
    // For a folder that it cannot read, git only warns.
    if (!outcome.ok() || outcome.err.contains("could not open directory")) {
        throw Error(outcome.reason());
    }
    Files files;
    for (const std::string& line : split(outcome.out, '\0')) {
        (line[0] == '!' ? files.ignored : line[0] == '?' ? files.untracked : files.changed).push_back(line.substr(3));
    }
    return files;
}

struct Index {
    Strings hidden_edits; ///< in files that git was told not to look at
    Strings submodules;
    std::optional<std::uint64_t> plain; ///< its stamp, if it can give rise to neither
};

Index read_index(const git::Git& git, const fs::path& index_path, std::optional<std::uint64_t> known_plain) {
    Index index;
    if (struct stat status{}; stat(index_path.c_str(), &status) == 0) {
        index.plain = stamp_of(status);
    }
    if (known_plain && known_plain == index.plain) {
        return index;
    }
    const std::string listing = git.output({"-c", "core.fsmonitor=false", "ls-files", "-z", "-v", "--stage"});
    Strings unwatched;
    Strings blobs;
    for (std::size_t at = 0, end = 0; (end = listing.find('\0', at)) != std::string::npos; at = end + 1) {
        const std::string_view line(&listing[at], end - at); // TAG MODE BLOB STAGE<tab>PATH
        if (line.starts_with("H 100") || line.starts_with("H 120")) {
            continue;
        }
        index.plain.reset();
        const std::string path(line.substr(line.find('\t') + 1));
        const Strings words = split(line, ' ');
        if (words.at(1) == "160000") {
            index.submodules.push_back(path);
        } else if (line[0] != 'H' && type_of(git.dir() / path) == fs::file_type::regular) {
            unwatched.push_back(path);
            blobs.push_back(words.at(2));
        } else if (line[0] != 'H' && words[1] != "120000" && path_taken(git.dir() / path)) {
            index.hidden_edits.push_back(path);
        }
    }
    const Strings on_disk = hash_files(git, unwatched, true);
    for (std::size_t file = 0; file < unwatched.size(); ++file) {
        if (on_disk.at(file) != blobs[file]) {
            index.hidden_edits.push_back(unwatched[file]);
        }
    }
    return index;
}

class Inspector {
public:
    Inspector(const store::Record& record, const Inspection& how, const TreeContents& earlier)
        : m_record(record), m_tree(*record.tree), m_how(how), m_earlier(earlier) {}

    TreeContents inspect() {
        if (path_taken(m_tree.path)) {
            check_checkout({}, m_tree.admin_dir);
        }
        check_module_stores("modules");
        return std::move(m_contents);
    }

private:
    const store::Record& m_record;
    const store::Tree& m_tree;
    const Inspection& m_how;
    const TreeContents& m_earlier;
    std::set<std::string> m_copies{m_tree.copies.begin(), m_tree.copies.end()};
    TreeContents m_contents;

    /// The tree itself, or the submodule at `below`.
    void check_checkout(const fs::path& below, const fs::path& git_dir) {
        const git::Git git = git_in(below.empty() ? m_tree.path : m_tree.path / below, git_dir);
        const std::string there = "git -C " + shell_quote(git.dir().native());
        if (const std::string operation = paused_operation(git_dir); !operation.empty()) {
            const Obstacle paused = paused_obstacle(operation, git.dir());
            keep(paused.cause, paused.next_step);
        }
        auto reading = std::async(m_how.alone ? std::launch::async : std::launch::deferred, read_index, git,
                                  git_dir / "index", m_earlier.plain_index);
        Files files = read_status(git, m_how.alone);
        std::erase_if(files.untracked, [&](const std::string& path) { return is_as_placed(below / path); });
        for (const std::string& path : files.untracked) {
            (is_leftover_copy(below / path) ? files.ignored : files.changed).push_back(path);
        }
        if (!files.changed.empty() && !(below.empty() && is_saved(git))) {
            keep(name_files(files.changed, "uncommitted file"), formatted("Commit or discard: {} status", there));
        }
        const Index index = reading.get();
        if (below.empty()) {
            m_contents.plain_index = index.plain;
        }
        if (!index.hidden_edits.empty()) {
            keep(name_files(index.hidden_edits, "edited file") + " hidden by assume-unchanged or skip-worktree",
                 formatted("Commit or discard: {} ls-files -v", there));
        }
        for (const std::string& path : index.submodules) {
            check_submodule(below / path);
        }
        for (const std::string& path : files.ignored) {
            check_ignored(below / path);
        }
    }

    void check_submodule(const fs::path& path) {
        const fs::path git_dir = git_dir_of(m_tree.path / path);
        if (git_dir.empty() && !list_dir(m_tree.path / path).empty()) {
            keep(formatted("the submodule {} is not checked out, yet holds files", path.native()), "Move them out.");
        }
        if (!git_dir.empty()) {
            check_checkout(path, git_dir);
        }
        if (git_dir.filename() == ".git") {
            check_commits(git_dir, m_record.project / path / ".git", path);
        }
    }

    /// Submodules keep their objects in the tree's git folder, also after `deinit`.
    void check_module_stores(const fs::path& below) const {
        for (const fs::path& folder : list_dir(m_tree.admin_dir / below)) {
            const fs::path name = below / folder.filename();
            const bool is_store = is_git_dir(folder);
            if (is_store) {
                check_commits(folder, m_record.git_dir / name, folder.filename());
            }
            check_module_stores(is_store ? name / "modules" : name);
        }
    }

    /// A submodule's commits must be on its remote, or in its `twin` in the main checkout.
    static void check_commits(const fs::path& git_dir, const fs::path& twin, const std::string& name) {
        const std::string own = git_in(git_dir, git_dir).output({"rev-list", "--all", "--not", "--remotes"});
        if (own.empty()) {
            return;
        }
        const Outcome missing =
            path_taken(twin) ? git_in(twin.parent_path(), twin).attempt({"rev-list", "--stdin", "--not", "--all"}, own)
                             : Outcome{.status = 1};
        if (!missing.ok() || !missing.out.empty()) {
            keep(formatted("the submodule {} has {} found nowhere else", name,
                           count_of(split(own, '\n').size(), "commit")),
                 "Push from the submodule.");
        }
    }

    void check_ignored(fs::path path) {
        const std::string shown = path;
        path = path.has_filename() ? path : path.parent_path();
        for (fs::path above = path; !above.empty(); above = above.parent_path()) {
            if (is_disposable(m_tree.path, above, m_how.disposable)) {
                return;
            }
        }
        if (shown.ends_with('/') ? holds_own_files(path) : !is_as_placed(path)) {
            m_contents.ignored.push_back(shown);
        }
    }

    /// Walks an ignored folder, which git does not do.
    bool holds_own_files(const fs::path& folder) const {
        if (is_repository(m_tree.path / folder)) {
            keep(formatted("it holds another repository, {}", folder.native()), "Move that out, or delete it.");
        }
        bool found = false;
        for (const auto& entry : fs::directory_iterator(m_tree.path / folder)) {
            const fs::path path = folder / entry.path().filename();
            if (entry.is_symlink() || !entry.is_directory()) {
                found = found || !is_as_placed(path);
            } else if (!is_disposable(m_tree.path, path, m_how.disposable)) {
                found = holds_own_files(path) || found;
            }
        }
        return found;
    }

    /// One of roost's links, or a copy that still equals its source.
    bool is_as_placed(const fs::path& path) const {
        const fs::path here = m_tree.path / path;
        if (std::ranges::contains(m_tree.links, path.native())) {
            return type_of(here) == fs::file_type::symlink;
        }
        return m_copies.contains(path) && same_content(here, m_record.project / path);
    }

    /// A copy that differs from its source, yet is nobody's work: the source has changed, or `run` leaves copies out.
    /// It may be the last of its kind, so it goes to the trash like an ignored file.
    bool is_leftover_copy(const fs::path& path) const {
        if (!m_copies.contains(path) || type_of(m_tree.path / path) != fs::file_type::regular) {
            return false;
        }
        // A copy keeps its source's time, and the token is written before any is made.
        return !m_how.saved_work.empty() ||
               fs::last_write_time(m_tree.path / path) < fs::last_write_time(m_tree.admin_dir / "roost-token");
    }

    bool is_saved(const git::Git& git) {
        if (m_how.saved_work.empty()) {
            return false;
        }
        Snapshot snapshot = take_snapshot(git::Git(m_tree.path), m_tree);
        if (!snapshot.skipped.empty() || snapshot.tree != git.line({"rev-parse", m_how.saved_work + "^{tree}"})) {
            return false;
        }
        if (!snapshot.staged.empty() && snapshot.staged != snapshot.tree) {
            snapshot.tree = snapshot.staged;
            m_contents.staged = commit_snapshot(git, snapshot, "What was staged");
        }
        return true;
    }
};

} // namespace

std::string name_files(const Strings& paths, std::string_view noun, std::size_t most) {
    const Strings first(paths.begin(), paths.begin() + std::min(paths.size(), most));
    return formatted("{} ({}{})", count_of(paths.size(), noun), join(first, ", "), paths.size() > most ? ", ..." : "");
}

bool holds_token(const store::Tree& tree) {
    return !tree.token.empty() && !tree.admin_dir.empty() &&
           trim(read_file_if_present(tree.admin_dir / "roost-token").value_or("")) == tree.token;
}

fs::path git_dir_of(const fs::path& folder) {
    constexpr std::string_view label = "gitdir: ";
    const fs::path link = folder / ".git";
    if (type_of(link) != fs::file_type::regular) {
        return type_of(link) == fs::file_type::directory ? link : "";
    }
    const std::string text = read_file(link);
    return text.starts_with(label) ? folder / trim(std::string_view(text).substr(label.size())) : "";
}

bool belongs_to(const fs::path& folder, const fs::path& admin_dir) {
    std::error_code error;
    return type_of(folder) == fs::file_type::directory && fs::equivalent(git_dir_of(folder), admin_dir, error);
}

bool is_own_tree(const store::Tree& tree) {
    return holds_token(tree) && belongs_to(tree.path, tree.admin_dir);
}

std::string paused_operation(const fs::path& git_dir) {
    for (const auto& [file, operation] : {std::pair{"rebase-merge", "rebase"},
                                          {"rebase-apply", "rebase or am"},
                                          {"MERGE_HEAD", "merge"},
                                          {"MERGE_AUTOSTASH", "merge"},
                                          {"CHERRY_PICK_HEAD", "cherry-pick"},
                                          {"REVERT_HEAD", "revert"},
                                          {"sequencer", "cherry-pick or revert"},
                                          {"BISECT_START", "bisect"}}) {
        if (path_taken(git_dir / file)) {
            return operation;
        }
    }
    return {};
}

Obstacle paused_obstacle(const std::string& operation, const fs::path& checkout) {
    return {formatted("a {} is in progress", operation),
            formatted("Finish or abort it: git -C {} status", shell_quote(checkout.native()))};
}

bool is_repository(const fs::path& folder) {
    return !git_dir_of(folder).empty() || is_git_dir(folder);
}

bool is_disposable(const fs::path& tree, const fs::path& folder, const Strings& names) {
    const bool named = std::ranges::any_of(names, [&](std::string name) {
        name.erase(name.find_last_not_of('/') + 1);
        return fnmatch(name.c_str(), (name.contains("/") ? folder : folder.filename()).c_str(), FNM_PATHNAME) == 0;
    });
    const fs::path tag = tree / folder / "CACHEDIR.TAG";
    return type_of(tree / folder) == fs::file_type::directory &&
           (named || (type_of(tag) == fs::file_type::regular &&
                      read_file(tag).starts_with("Signature: 8a477f597d28d172789f06886806bc55")));
}

Strings hash_files(const git::Git& git, const Strings& paths, bool filtered) {
    std::string input;
    for (const std::string& path : paths) {
        input += git::c_quoted(path) + "\n";
    }
    const Strings args{"hash-object", "--stdin-paths", filtered ? "--filters" : "--no-filters"};
    return paths.empty() ? Strings{} : split(git.output(args, input), '\n');
}

TreeContents inspect_tree(const store::Record& record, const Inspection& how, const TreeContents& earlier) {
    try {
        return Inspector(record, how, earlier).inspect();
    } catch (const std::exception& failure) {
        const auto* error = dynamic_cast<const Error*>(&failure);
        if (error != nullptr && !error->hint().empty()) {
            return {.obstacle = Obstacle{error->what(), error->hint()}};
        }
        return {.obstacle = Obstacle{formatted("it could not be checked ({})", failure.what()),
                                     formatted("Look at {}.", show_path(record.tree->path))}};
    }
}

} // namespace roost::workspace
