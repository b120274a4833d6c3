#include "roost/workspace/uncommitted.h"

#include <fstream>
#include <set>

#include <fmt/format.h>

#include "roost/util/error.h"
#include "roost/util/paths.h"
#include "roost/workspace/make_tree.h"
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
    struct stat status {};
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
    for (const std::string& entry : split(
             git.output({"status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=none"}), '\0')) {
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

bool same_content(const fs::path& one, const fs::path& other) {
    if (fs::is_symlink(one)) {
        return fs::is_symlink(other) && fs::read_symlink(one) == fs::read_symlink(other);
    }
    std::ifstream first(one, std::ios::binary);
    std::ifstream second(other, std::ios::binary);
    using Bytes = std::istreambuf_iterator<char>;
    return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

[[noreturn]] void refuse(const std::string& what, const std::string& why) {
    throw Error(fmt::format("cannot move the changes to {}: {}", what, why), "Your checkout is as it was.");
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
            entries += fmt::format("{} {}\t{}", change.fields[index_mode], change.fields[index_id], change.path) + '\0';
        }
    }
    tree.output({"update-index", "-z", "--index-info"}, entries);
    const Strings intended =
        paths_of(changes, [](const Change& change) { return !change.fields.empty() && change.fields[letters][1] == 'A'; });
    if (!intended.empty()) {
        tree.output({"--literal-pathspecs", "add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"},
                    join(intended, std::string(1, '\0')));
    }
}

void verify(const Changes& changes, const fs::path& from, const git::Git& tree) {
    std::map<std::string, Strings> arrived;
    for (Change& change : read_changes(tree)) {
        arrived[change.path] = std::move(change.fields);
    }
    for (const Change& change : changes) {
        const Strings& fields = arrived[change.path];
        const bool staged = staged_as(change) == '.' || (!fields.empty() && fields[index_id] == change.fields[index_id]);
        if (!staged || (change.stamp != 0 && !same_content(from / change.path, tree.dir() / change.path))) {
            refuse(change.path, "the copy differs from the original");
        }
    }
}

void apply_patch(const git::Git& source, Strings diff, const Strings& paths, const git::Git& tree) {
    diff.insert(diff.begin(), "--literal-pathspecs");
    append(diff, {"--patch", "--binary", "--full-index", "--"});
    append(diff, paths);
    const Outcome applied = tree.attempt({"apply", "--3way", "--allow-empty", "--whitespace=nowarn"}, source.output(diff));
    if (!applied.ok()) {
        refuse("this base", applied.reason());
    }
}

/// For files that the base has in another version. The unstaged part goes through a copy of the index, to stay unstaged.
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
    if (source.git.resolve_commit("MERGE_HEAD")) {
        throw Error("cannot move changes in the middle of a merge", "Commit or abort it first.");
    }
    for (Change& change : read_changes(source.git)) {
        if (is_submodule(change)) {
            console.warn(fmt::format("what is inside {} stays here: it is a repository of its own", change.path));
        }
        // The project's settings would stop applying if they moved away.
        const bool stays = is_submodule(change) ? staged_as(change) == '.'
                                                : change.fields.empty() && change.path.starts_with(".roost/");
        if (!stays) {
            m_changes.push_back(std::move(change));
        }
    }
    if (m_changes.empty()) {
        throw Error(fmt::format("there are no changes to move in {}", show_path(source.git.dir())),
                    "Start without --with-changes.");
    }
}

void Uncommitted::copy_into(const store::Tree& tree) const {
    const Strings names = split(m_source.git.output({"diff-tree", "-r", "-z", "--name-only", m_source.head, tree.base}), '\0');
    const std::set<std::string> differing(names.begin(), names.end());
    Changes plain;
    Changes contested;
    std::ranges::partition_copy(m_changes, std::back_inserter(contested), std::back_inserter(plain),
                                [&](const Change& change) { return differing.contains(change.path); });
    if (!contested.empty()) {
        merge_files(contested, m_source.git, tree);
    }
    const git::Git git(tree.path);
    copy_files(plain, m_source.git.dir(), tree.path);
    copy_staging(plain, git);
    verify(plain, m_source.git.dir(), git);
}

/// Other files may have been edited meanwhile, since those are not touched; but the whole index is.
bool Uncommitted::source_is_unchanged() const {
    const Strings paths = paths_of(m_changes, [](const Change&) { return true; });
    const std::set<std::string> moved(paths.begin(), paths.end());
    Changes current = read_changes(m_source.git);
    std::erase_if(current, [&](const Change& change) { return !moved.contains(change.path) && staged_as(change) == '.'; });
    return current == m_changes;
}

void Uncommitted::reset_source() const {
    // Once begun this must finish, so Ctrl-C does not reach it.
    const git::Git git = m_source.git.unattended(0ms);
    const Strings ignored = ignored_among(
        git, paths_of(m_changes, [](const Change& change) { return staged_as(change) == 'A' || staged_as(change) == 'D'; }));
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
        if (!source_is_unchanged()) {
            throw Error("they were edited in the meantime");
        }
        reset_source();
    } catch (const std::exception& error) {
        console.warn(fmt::format("the agent has a copy of your changes, and they are still in {} too: {}",
                                 show_path(m_source.git.dir()), error.what()));
    }
}

} // namespace roost::workspace
