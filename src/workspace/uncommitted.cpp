#include "roost/workspace/uncommitted.h"

#include <set>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/make_tree.h"
#include "roost/workspace/tree_check.h"
#include "roost/workspace/tree_files.h"

namespace roost::workspace {
namespace {

using Change = Uncommitted::Change;
using Changes = std::vector<Change>;

enum Field { kind, letters, submodule, head_mode, index_mode, file_mode, head_id, index_id, field_count };

char staged_as(const Change& change) {
    return change.fields.empty() ? '.' : change.fields[letters][0];
}

bool is_submodule(const Change& change) {
    return change.path.ends_with('/') || (!change.fields.empty() && change.fields[submodule][0] == 'S');
}

std::uint64_t stamp_at(const fs::path& root, const std::string& path) {
    struct stat status{};
    const bool there = has_real_parents(root, path) && lstat((root / path).c_str(), &status) == 0;
    return there && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) ? stamp_of(status) : 0;
}

Change parse_change(std::string_view entry) {
    if (entry.starts_with('u')) {
        throw Error("cannot move changes that hold a conflict", "Resolve it first: `git status` names the files.");
    }
    Change change;
    for (const bool tracked = entry.starts_with('1'); tracked && change.fields.size() < field_count;) {
        change.fields.emplace_back(entry.substr(0, entry.find(' ')));
        entry.remove_prefix(change.fields.back().size() + 1);
    }
    change.path = entry.substr(change.fields.empty() ? 2 : 0);
    return change;
}

/// A path that is both deleted from the index and on disk is listed once, as tracked.
Changes read_changes(const git::Git& git) {
    Changes changes;
    std::set<std::string> seen;
    for (const std::string& entry :
         split(git.output({"status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=none"}),
               '\0')) {
        if (entry.starts_with('#')) {
            continue;
        }
        if (Change change = parse_change(entry); seen.insert(change.path).second) {
            change.stamp = stamp_at(git.dir(), change.path);
            changes.push_back(std::move(change));
        }
    }
    return changes;
}

Strings paths_of(const Changes& changes, const std::function<bool(const Change&)>& wanted) {
    Strings paths;
    for (const Change& change : changes) {
        if (wanted(change)) {
            paths.push_back(change.path);
        }
    }
    return paths;
}

[[noreturn]] void refuse(const std::string& what, const std::string& why) {
    throw Error(formatted("cannot move the changes to {}: {}", what, why), "Your checkout is as it was.");
}

/// Bytes and not objects, so that no filter or line-ending rule alters them.
void copy_files(const Changes& changes, const fs::path& from, const fs::path& to) {
    for (const Change& change : changes) {
        remove_entry(to, change.path);
    }
    for (const Change& change : changes) {
        if (change.stamp != 0) {
            if (!make_parents(from, to, change.path) || path_taken(to / change.path)) {
                refuse(change.path, "the base has something else in its way");
            }
            copy_entry(from / change.path, to / change.path);
        }
    }
}

void copy_staging(const Changes& changes, const git::Git& tree) {
    std::string entries;
    for (const Change& change : changes) {
        if (staged_as(change) != '.') {
            entries += formatted("{} {}\t{}", change.fields[index_mode], change.fields[index_id], change.path) + '\0';
        }
    }
    tree.output({"update-index", "-z", "--index-info"}, entries);
    const Strings intended = paths_of(
        changes, [](const Change& change) { return !change.fields.empty() && change.fields[letters][1] == 'A'; });
    if (!intended.empty()) {
        tree.output({"--literal-pathspecs", "add", "--force", "--intent-to-add", "--pathspec-from-file=-",
                     "--pathspec-file-nul"},
                    join(intended, std::string(1, '\0')));
    }
}

std::set<std::string> all_paths(const Changes& changes) {
    const Strings paths = paths_of(changes, [](const Change&) { return true; });
    return {paths.begin(), paths.end()};
}

/// Those of `changes` that are to a path of `moved`.
Changes among(Changes changes, const Changes& moved) {
    const std::set<std::string> paths = all_paths(moved);
    std::erase_if(changes, [&](const Change& change) { return !paths.contains(change.path); });
    return changes;
}

void verify(const Changes& changes, const Changes& in_tree, const fs::path& from, const fs::path& to) {
    std::map<std::string, Strings> arrived;
    for (const Change& change : in_tree) {
        arrived[change.path] = change.fields;
    }
    for (const Change& change : changes) {
        const Strings& fields = arrived[change.path];
        const bool staged =
            staged_as(change) == '.' || (!fields.empty() && fields[index_id] == change.fields[index_id]);
        if (!staged || (change.stamp != 0 && !same_content(from / change.path, to / change.path))) {
            refuse(change.path, "the copy differs from the original");
        }
    }
}

void apply_patch(const git::Git& source, Strings diff, const Strings& paths, const git::Git& tree) {
    diff.insert(diff.begin(), "--literal-pathspecs");
    append(diff, {"--patch", "--binary", "--full-index", "--"});
    append(diff, paths);
    const Outcome applied =
        tree.attempt({"apply", "--3way", "--allow-empty", "--whitespace=nowarn"}, source.output(diff));
    if (!applied.ok()) {
        refuse("this base", applied.reason());
    }
}

/// For files that the base has in another version. The unstaged part goes through a copy of the index, to stay
/// unstaged.
void merge_files(const Changes& changes, const git::Git& source, const store::Tree& tree) {
    for (const Change& change : changes) {
        if (change.fields.empty() || (staged_as(change) == 'D' && change.stamp != 0)) {
            refuse(change.path, "the base has its own version of that file");
        }
    }
    const Strings paths = paths_of(changes, [](const Change&) { return true; });
    const git::Git git(tree.path);
    apply_patch(source, {"diff-index", "--cached", "HEAD"}, paths, git);
    const ScratchFile index;
    fs::copy_file(tree.admin_dir / "index", index.path());
    apply_patch(source, {"diff-files"}, paths, git.with_env("GIT_INDEX_FILE", index.path()));
}

} // namespace

Uncommitted::Uncommitted(const Source& source, Console& console) : m_source(source) {
    if (source.repository.checkout.empty()) {
        throw Error("there are no changes to move: this folder is not in a checkout");
    }
    if (const std::string paused = paused_operation(git_dir_of(source.repository.checkout)); !paused.empty()) {
        throw Error("cannot move changes in the middle of a " + paused, "Finish or abort it first.");
    }
    for (Change& change : read_changes(source.git)) {
        if (is_submodule(change)) {
            console.warn(formatted("what is inside {} stays here: it is a repository of its own", change.path));
        }
        // The project's settings would stop applying if they moved away.
        const bool stays = is_submodule(change) ? staged_as(change) == '.'
                                                : change.fields.empty() && change.path.starts_with(".roost/");
        if (!stays) {
            m_changes.push_back(std::move(change));
        }
    }
    if (m_changes.empty()) {
        throw Error(formatted("there are no changes to move in {}", show_path(source.git.dir())),
                    "Start without --with-changes.");
    }
}

void Uncommitted::copy_into(const store::Tree& tree) {
    const git::Git git(tree.path);
    // A branch that is used again has moved on from its base.
    const std::string head = git.line({"rev-parse", "HEAD"});
    const Strings names =
        split(m_source.git.output({"diff-tree", "-r", "-z", "--name-only", m_source.head, head}), '\0');
    const std::set<std::string> differing(names.begin(), names.end());
    Changes plain;
    Changes contested;
    std::ranges::partition_copy(m_changes, std::back_inserter(contested), std::back_inserter(plain),
                                [&](const Change& change) { return differing.contains(change.path); });
    if (!contested.empty()) {
        merge_files(contested, m_source.git, tree);
    }
    copy_files(plain, m_source.git.dir(), tree.path);
    copy_staging(plain, git);
    const Changes arrived = read_changes(git);
    verify(plain, arrived, m_source.git.dir(), tree.path);
    m_copy = among(arrived, m_changes);
}

void Uncommitted::check_copy(const store::Tree& tree) {
    m_copy_altered = among(read_changes(git::Git(tree.path)), m_changes) != m_copy;
}

/// Other files may have been edited meanwhile, since those are not touched; but the whole index is.
bool Uncommitted::source_is_unchanged() const {
    const std::set<std::string> moved = all_paths(m_changes);
    Changes current = read_changes(m_source.git);
    std::erase_if(current,
                  [&](const Change& change) { return !moved.contains(change.path) && staged_as(change) == '.'; });
    return current == m_changes;
}

void Uncommitted::reset_source() const {
    // Once begun this must finish, so Ctrl-C does not reach it.
    const git::Git git = m_source.git.unattended(0ms);
    const Strings ignored = ignored_among(git, paths_of(m_changes, [](const Change& change) {
                                              return staged_as(change) == 'A' || staged_as(change) == 'D';
                                          }));
    const std::set<std::string> left(ignored.begin(), ignored.end());
    git.output({"read-tree", "--reset", "--no-recurse-submodules", "HEAD"});
    std::string tracked;
    for (const Change& change : m_changes) {
        if (!left.contains(change.path)) {
            remove_entry(git.dir(), change.path, m_source.repository.prefix);
        }
        tracked += change.fields.empty() || change.fields[head_mode] == "000000" ? "" : change.path + '\0';
    }
    // Without --force it only fills gaps, so an ignored file in the way is safe.
    git.attempt({"checkout-index", "--quiet", "--index", "-z", "--stdin"}, tracked);
}

void Uncommitted::clear_source(Console& console) const {
    try {
        if (m_copy_altered) {
            throw Error("a setup command has altered that copy");
        }
        if (!source_is_unchanged()) {
            throw Error("they were edited in the meantime");
        }
        reset_source();
    } catch (const std::exception& error) {
        console.warn(formatted("the agent has a copy of your changes, and they are still in {} too: {}",
                               show_path(m_source.git.dir()), error.what()));
    }
}

} // namespace roost::workspace
