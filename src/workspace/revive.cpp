#include "roost/workspace/revive.h"

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/commit_graph.h"
#include "roost/workspace/discard.h"
#include "roost/workspace/trash_space.h"
#include "roost/workspace/tree_check.h"

namespace roost::workspace {
namespace {

std::optional<FileLock> lock_repository_of(const TrashEntry& entry) {
    return entry.record.git_dir.empty() ? std::nullopt : std::optional(git::lock_repository(entry.record.git_dir));
}

[[noreturn]] void refuse(const TrashEntry& entry, const std::string& cause, const std::string& next_step) {
    throw Error(formatted("cannot bring back {}: {}", entry.record.id, cause),
                formatted("{} Then run `roost undo {}`.", next_step, entry.name));
}

bool has_files(const TrashEntry& entry) {
    return !entry.expired() && path_taken(entry.trashed_tree());
}

void require_free_names(const TrashEntry& entry, const git::Git& git) {
    const std::string& id = entry.record.id;
    if (const auto present = store::find_record(id); present && present->created != entry.record.created) {
        refuse(entry, "another agent has that id now", formatted("Remove it with `roost stop {} --delete`.", id));
    }
    if (!entry.takes_tree && entry.tip.empty()) {
        return;
    }
    const store::Tree& tree = *entry.record.tree;
    if (!path_taken(entry.record.git_dir)) {
        refuse(entry, formatted("its repository {} is missing", show_path(entry.record.git_dir)), "Put that back.");
    }
    if (!entry.tip.empty() && git.resolve_commit("refs/heads/" + tree.branch).value_or(entry.tip) != entry.tip) {
        refuse(entry, formatted("another branch is called {} now", tree.branch), "Rename it with `git branch -m`.");
    }
    for (const auto& [trashed, place] :
         {std::pair{entry.trashed_tree(), tree.path}, {entry.trashed_admin(), tree.admin_dir}}) {
        if (!entry.expired() && path_taken(trashed) && path_taken(place)) {
            refuse(entry, formatted("{} is taken", show_path(place)), "Move or remove the tree that has it.");
        }
    }
}

void change_refs(const git::Git& git, const std::string& commands) {
    if (const Outcome outcome = update_refs(git, commands); !outcome.ok()) {
        throw Error("git update-ref failed: " + outcome.reason());
    }
}

/// Also a branch that the removal kept and somebody has deleted since.
void restore_branch(const TrashEntry& entry, const git::Git& git) {
    const std::string& branch = entry.record.tree->branch;
    const std::string tip = entry.tip.empty() && entry.head_branch == branch ? entry.head : entry.tip;
    if (!tip.empty() && !git.resolve_commit("refs/heads/" + branch)) {
        change_refs(git, formatted("create refs/heads/{} {}\n", branch, tip));
    }
    for (const std::string& setting : entry.tip.empty() ? Strings{} : entry.branch_settings) {
        const std::size_t end = setting.find('\n');
        const std::string value = end == std::string::npos ? "true" : setting.substr(end + 1);
        git.attempt({"config", "--local", "--fixed-value", "--replace-all", setting.substr(0, end), value, value});
    }
}

/// The files are those of the old commit. On a branch that has moved, they would look like a change that takes it back.
void detach_if_branch_moved(const TrashEntry& entry, const git::Git& git, Console& console) {
    if (entry.head.empty() || entry.head_branch.empty()) {
        return;
    }
    if (git.resolve_commit("refs/heads/" + entry.head_branch) != entry.head ||
        branches_in_use(git.dir(), git::list_worktrees(git)).count(entry.head_branch) > 1) {
        change_refs(literal_git_dir(entry.record.tree->admin_dir), formatted("update HEAD {}\n", entry.head));
        console.warn(formatted("{} has moved or is checked out elsewhere, so the tree of {} is detached at {:.10}",
                               entry.head_branch, entry.record.id, entry.head));
    }
}

void restore_checkout(const TrashEntry& entry, const git::Git& git, Console& console) {
    const store::Tree& tree = *entry.record.tree;
    if (has_files(entry)) {
        refill_tree(entry);
    }
    restore_branch(entry, git);
    if (has_files(entry)) {
        move_path(entry.trashed_tree(), tree.path);
    }
    if (!entry.expired() && path_taken(entry.trashed_admin())) {
        move_path(entry.trashed_admin(), tree.admin_dir);
    }
    if (entry.takes_tree && holds_token(tree)) {
        detach_if_branch_moved(entry, git, console);
    }
}

void restore_record(const TrashEntry& entry) {
    const fs::path place = store::record_dir(entry.record.id);
    const bool present = store::find_record(entry.record.id).has_value();
    if (!entry.expired() && path_taken(entry.trashed_record())) {
        if (path_taken(place)) {
            // What a late writer left, or what an earlier undo made from the entry's copy.
            move_path(place, entry.trashed_record() / ("displaced-" + random_hex(4)));
        }
        move_path(entry.trashed_record(), place);
    } else if (!present) {
        store::save_record(entry.record);
    } else if (entry.takes_tree && is_own_tree(*entry.record.tree)) {
        // A resume may have made another tree at that path since.
        store::update_record(entry.record.id, [&](store::Record& record) {
            if (record.tree && record.tree->path == entry.record.tree->path) {
                record.tree = entry.record.tree;
            }
        });
    }
}

} // namespace

void revive(TrashEntry entry, Console& console) {
    const git::Git git = literal_git_dir(entry.record.git_dir);
    set_stage(entry, TrashStage::restoring);
    try {
        const FileLock files = lock_entry(entry);
        const auto repository = lock_repository_of(entry);
        require_free_names(entry, git);
        if (entry.takes_tree || !entry.tip.empty()) {
            restore_checkout(entry, git, console);
        }
        restore_record(entry);
        if (!entry.expired()) {
            // A deleted branch's reflog does not come back, so the commits that only it knew stay saved.
            drop_saved_refs(entry, "branch-");
            drop_entry(entry);
            return;
        }
    } catch (const std::exception&) {
        set_stage(entry, TrashStage::trashed);
        throw;
    }
    set_stage(entry, TrashStage::trashed);
    console.warn(
        formatted("the files of {} had expired; its commits stay under {}", entry.record.id, entry.saved_prefix()));
}

Strings finish_interrupted(Console& console) {
    Strings ids;
    for (const TrashEntry& entry : unfinished_entries()) {
        ids.push_back(entry.record.id);
        try {
            if (entry.stage == TrashStage::removing) {
                const auto repository = lock_repository_of(entry);
                resume_discard(entry);
            } else if (entry.stage == TrashStage::restoring) {
                revive(entry, console);
            } else {
                purge_entry(entry);
            }
        } catch (const std::exception& error) {
            console.warn(formatted("cannot finish the interrupted work on {}: {}", entry.record.id, error.what()));
        }
    }
    return ids;
}

} // namespace roost::workspace
