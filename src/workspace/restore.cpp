#include "roost/workspace/restore.h"

#include <algorithm>
#include <set>

#include "roost/git/changes.h"
#include "roost/git/objects.h"
#include "roost/git/repository.h"
#include "roost/util/format.h"
#include "roost/workspace/make_tree.h"
#include "roost/workspace/trash.h"
#include "roost/workspace/tree_files.h"

namespace roost::workspace {
namespace {

/// Finds what writing a checkpoint's files would destroy, although no snapshot holds it.
class Obstacles {
public:
    Obstacles(fs::path top, const git::Changes& changes) : m_top(std::move(top)) {
        for (const git::Change& change : changes) {
            if (change.before.exists() && !change.before.is_submodule()) {
                m_saved.insert(change.before.path);
            }
        }
        for (const git::Change& change : changes) {
            if (change.after.exists()) {
                clear_way(change.after);
            }
        }
    }

    std::set<std::string> found;

private:
    fs::path m_top;
    std::set<std::string> m_saved;

    void clear_way(const git::Version& version) {
        fs::path path;
        for (const fs::path& name : fs::path(version.path)) {
            path /= name;
            const fs::file_type type = type_of(m_top / path);
            if (type != fs::file_type::directory) {
                if (type != fs::file_type::not_found && !m_saved.contains(path)) {
                    found.insert(path);
                }
                return;
            }
        }
        if (!version.is_submodule()) {
            clear_folder(path);
        }
    }

    void clear_folder(const fs::path& folder) {
        const std::string prefix = folder.native() + '/';
        const auto saved = m_saved.lower_bound(prefix);
        if (saved == m_saved.end() || !saved->starts_with(prefix)) {
            found.insert(folder);
            return;
        }
        for (const fs::path& entry : list_dir(m_top / folder)) {
            const fs::path path = folder / entry.filename();
            if (type_of(entry) == fs::file_type::directory) {
                clear_folder(path);
            } else if (!m_saved.contains(path)) {
                found.insert(path);
            }
        }
    }
};

/// The tracked files whose present content was skipped, and which the target has otherwise or not at all.
Strings outgrown_files(const git::Git& indexed, const Snapshot& present, const store::Checkpoint& target,
                       const git::Changes& changes) {
    if (present.skipped.empty()) {
        return {};
    }
    std::set<std::string> wanted;
    for (const std::string& path : split(indexed.output({"ls-files", "-z"}), '\0')) {
        if (std::ranges::contains(present.skipped, path) && !std::ranges::contains(target.skipped, path)) {
            wanted.insert(path);
        }
    }
    for (const git::Change& change : changes) {
        if (std::ranges::contains(present.skipped, change.before.path)) {
            wanted.insert(change.before.path);
        }
    }
    return {wanted.begin(), wanted.end()};
}

/// The files to be replaced that the snapshot cannot give back, because a filter strips something from them, such as
/// a notebook's outputs.
Strings stripped_files(const git::Git& git, const git::Changes& changes) {
    constexpr std::uintmax_t max_compared = 32 << 20;
    std::map<std::string, std::string> blobs;
    Strings paths;
    for (const git::Change& change : changes) {
        if (change.before.is_file() && type_of(git.dir() / change.before.path) == fs::file_type::regular) {
            blobs[change.before.path] = change.before.id;
            paths.push_back(change.before.path);
        }
    }
    const Strings fields =
        split(git.output({"check-attr", "-z", "--stdin", "filter"}, git::terminated(paths, '\0')), '\0');
    Strings stripped;
    for (std::size_t at = 0; at + 2 < fields.size(); at += 3) { // PATH filter VALUE
        const std::string& path = fields[at];
        if (fields[at + 2] != "unspecified" && fields[at + 2] != "unset" &&
            (fs::file_size(git.dir() / path) > max_compared ||
             git.attempt({"cat-file", "--filters", "--path=" + path, blobs.at(path)}).out !=
                 read_file(git.dir() / path))) {
            stripped.push_back(path);
        }
    }
    return stripped;
}

/// A checkpoint holds no ignored files, so lacking one does not mean that it was absent. Puts back those that were
/// deleted only because the agent had stopped ignoring them, and returns how many they are.
std::size_t keep_ignored(const git::Git& indexed, const std::string& saved_tree, const git::Changes& changes) {
    Strings deleted;
    bool rules_changed = false;
    for (const git::Change& change : changes) {
        rules_changed = rules_changed || fs::path(change.path()).filename() == ".gitignore";
        if (!change.after.exists()) {
            deleted.push_back(change.path());
        }
    }
    const Strings ignored = rules_changed ? ignored_among(indexed, deleted) : Strings{};
    if (!ignored.empty()) {
        indexed.output({"-c", "core.splitIndex=false", "read-tree", saved_tree});
        // It refuses, and so leaves in the saved checkpoint, a file whose place the target has taken.
        indexed.attempt({"checkout-index", "-z", "--stdin"}, git::terminated(ignored, '\0'));
    }
    return ignored.size();
}

/// Whether HEAD may go onto the target's branch, and that branch to the target's commit, with no commit left behind
/// that the present checkpoint lacks.
bool may_take_branch(const git::Git& git, const store::Tree& tree, const config::Settings& settings,
                     const Snapshot& present, const store::Checkpoint& target) {
    const git::Refs refs = git::list_refs(git);
    const auto tip = refs.find("refs/heads/" + target.branch);
    const bool stays = tip == refs.end() || tip->second.target == target.head;
    const bool is_main = git::find_main_branch(refs, settings.main_branch, tree.main_hint).name == target.branch;
    if (target.branch == present.branch) {
        return stays || !is_main;
    }
    if (std::ranges::count(git::list_worktrees(git), target.branch, &git::Worktree::branch) > 0) {
        return false;
    }
    return stays || (target.branch == tree.branch && !is_main &&
                     git.attempt({"merge-base", "--is-ancestor", tip->second.target, present.head}).ok());
}

void restore_head(const git::Git& git, const store::Checkpoint& target, bool on_branch) {
    const std::string reason = formatted("roost: rewind to checkpoint {}", target.turn);
    const std::string ref = on_branch ? "refs/heads/" + target.branch : "HEAD";
    git.output({"update-ref", "--no-deref", "-m", reason, ref, target.head});
    if (on_branch) {
        git.output({"symbolic-ref", "-m", reason, "HEAD", ref});
    }
}

void restore_index(const git::Git& git, const store::Checkpoint& target, const git::Changes& written) {
    // An entry that kept its old size would show a file as changed if it was written with other line endings.
    std::string paths;
    for (const git::Change& change : written) {
        paths += change.path() + '\0';
    }
    git.output({"update-index", "--force-remove", "-z", "--stdin"}, paths);
    git.output({"reset", "--quiet", "--refresh", target.staged.empty() ? target.head : target.staged, "--", "."});
}

} // namespace

Restored restore_checkpoint(const RecordStore& objects, const store::Record& record, const config::Settings& settings,
                            Snapshot present, const fs::path& index, const store::Checkpoint& target) {
    const store::Tree& tree = record.tree.value();
    objects.give_back(target, present.head);
    const git::Git indexed = objects.git().with_env("GIT_INDEX_FILE", index);
    const git::Changes changes = git::list_changes(indexed, present.tree, target.tree);
    std::set<std::string> in_the_way = Obstacles(tree.path, changes).found;
    for (const Strings& unsaved :
         {outgrown_files(indexed, present, target, changes), stripped_files(indexed, changes)}) {
        in_the_way.insert(unsaved.begin(), unsaved.end());
    }

    Restored restored{.files = changes.size(), .trashed = {in_the_way.begin(), in_the_way.end()}};
    if (!in_the_way.empty()) {
        restored.trash = trash_files(record, restored.trashed, formatted("in the way of checkpoint {}", target.turn));
        present = objects.snapshot(settings, index);
    }
    // A two-way read stops at a file that was written since the snapshot.
    indexed.attempt({"-c", "core.splitIndex=false", "update-index", "-q", "--refresh"});
    indexed.output(
        {"-c", "core.splitIndex=false", "read-tree", "-m", "-u", "--no-recurse-submodules", present.tree, target.tree});
    restored.files -= keep_ignored(indexed, present.tree, changes);

    const git::Git git(tree.path);
    const bool on_branch = !target.branch.empty() && may_take_branch(git, tree, settings, present, target);
    restored.detached = !on_branch && !target.branch.empty();
    restore_head(git, target, on_branch);
    restore_index(git, target, changes);
    return restored;
}

} // namespace roost::workspace
