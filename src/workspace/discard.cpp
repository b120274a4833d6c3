#include "roost/workspace/discard.h"

#include <algorithm>
#include <set>

#include "roost/git/objects.h"
#include "roost/store/status.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/commit_graph.h"
#include "roost/workspace/tree_check.h"

namespace roost::workspace {
namespace {

std::string branch_ref(const TrashEntry& entry) {
    return "refs/heads/" + entry.record.tree->branch;
}

std::string head_ref(const TrashEntry& entry) {
    return formatted("worktrees/{}/HEAD", entry.record.tree->admin_dir.filename().native());
}

/// What the tree's own refs, such as `refs/worktree/*`, point to.
Strings private_refs(const store::Tree& tree) {
    if (list_dir(tree.admin_dir / "refs").empty()) {
        return {};
    }
    return split(
        literal_git_dir(tree.admin_dir)
            .output({"for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect", "refs/rewritten"}),
        '\n');
}

/// Adds the commits that only the reflogs which go would still know: amended, rebased, or made on a detached HEAD.
void find_stray_commits(const git::Git& git, std::vector<Discard>& discards) {
    Strings logged;
    for (const Discard& discard : discards) {
        append(logged, discard.entry.takes_tree ? Strings{head_ref(discard.entry)} : Strings{});
        append(logged, discard.entry.tip.empty() ? Strings{} : Strings{branch_ref(discard.entry)});
    }
    auto logs = read_reflogs(git, logged);
    Strings all;
    for (const auto& [ref, log] : logs) {
        for (const LogEntry& line : log) {
            all.push_back(line.commit);
        }
    }
    const Strings strays =
        all.empty()
            ? Strings{}
            : split(git.output({"rev-list", "--stdin", "--not", "--branches", "--tags"}, git::terminated(all, '\n')),
                    '\n');
    const std::set<std::string> stray(strays.begin(), strays.end());
    for (Discard& discard : discards) {
        TrashEntry& entry = discard.entry;
        std::set<std::string> seen;
        const auto save = [&](const char* source, const std::string& commit) {
            if (seen.insert(commit).second) {
                entry.saved[formatted("{}-{}", source, seen.size())] = commit;
            }
        };
        for (const std::string& object : entry.takes_tree ? private_refs(*entry.record.tree) : Strings{}) {
            save("tree", object);
        }
        for (const auto& [source, ref] : {std::pair{"tree", entry.takes_tree ? head_ref(entry) : ""},
                                          {"branch", entry.tip.empty() ? "" : branch_ref(entry)}}) {
            for (const LogEntry& line : logs[ref]) {
                if (stray.contains(line.commit)) {
                    save(source, line.commit);
                }
            }
        }
    }
}

void note_branch_settings(const git::Git& git, std::vector<Discard>& discards) {
    if (std::ranges::all_of(discards, [](const Discard& discard) { return discard.entry.tip.empty(); })) {
        return;
    }
    std::map<std::string, Strings> by_section;
    for (const std::string& setting :
         split(git.attempt({"config", "--local", "-z", "--get-regexp", "^branch\\."}).out, '\0')) {
        by_section[setting.substr(0, setting.rfind('.', setting.find('\n')))].push_back(setting);
    }
    for (Discard& discard : discards) {
        if (!discard.entry.tip.empty()) {
            discard.entry.branch_settings = by_section["branch." + discard.entry.record.tree->branch];
        }
    }
}

/// Once this returns, nothing that the entries name can be collected.
void write_journal(const git::Git& git, std::vector<Discard>& discards) {
    std::string commands;
    try {
        for (Discard& discard : discards) {
            TrashEntry& entry = discard.entry;
            entry.saved["tip"] = entry.tip;
            entry.saved["head"] = entry.head == entry.tip ? "" : entry.head;
            entry.saved["work"] = entry.content == entry.head ? "" : entry.content;
            std::erase_if(entry.saved, [](const auto& saved) { return saved.second.empty(); });
            write_entry(entry);
            for (const auto& [name, commit] : entry.saved) {
                commands += formatted("create {}{} {}\n", entry.saved_prefix(), name, commit);
            }
        }
        if (const Outcome outcome = update_refs(git, commands); !outcome.ok()) {
            throw Error("cannot save the commits: " + outcome.reason());
        }
    } catch (const std::exception&) {
        std::ranges::for_each(discards, drop_entry, &Discard::entry);
        throw;
    }
}

void take_tree(Discard& discard) {
    TrashEntry& entry = discard.entry;
    const store::Tree& tree = *entry.record.tree;
    try {
        if (is_own_tree(tree)) {
            move_to_trash(entry);
        }
        if (!path_taken(tree.path) && holds_token(tree)) {
            move_path(tree.admin_dir, entry.trashed_admin());
        }
        if (!path_taken(entry.trashed_admin())) {
            throw Error("it changed while it was being removed");
        }
    } catch (const std::exception& error) {
        if (path_taken(entry.trashed_tree())) {
            std::error_code stays_in_trash;
            fs::rename(entry.trashed_tree(), tree.path, stays_in_trash);
        }
        discard.tree_problem = error.what();
        entry.takes_tree = path_taken(entry.trashed_tree());
        entry.takes_record = false;
        entry.tip.clear();
    }
}

std::string deletion(const TrashEntry& entry) {
    return formatted("delete {} {}\n", branch_ref(entry), entry.tip);
}

/// Deletes each branch only if it is still at its tip, straight after a fresh look at who has it checked out.
void take_branches(const git::Git& git, std::vector<Discard*> discards) {
    std::erase_if(discards, [](const Discard* discard) { return discard->entry.tip.empty(); });
    if (discards.empty()) {
        return;
    }
    const auto in_use = branches_in_use(git.dir(), git::list_worktrees(git));
    std::string commands;
    for (Discard* discard : discards) {
        if (const auto user = in_use.find(discard->entry.record.tree->branch); user != in_use.end()) {
            discard->branch_problem = "it is checked out in " + show_path(user->second);
        } else {
            commands += deletion(discard->entry);
        }
    }
    const bool all_deleted = update_refs(git, commands).ok();
    for (Discard* discard : discards) {
        TrashEntry& entry = discard->entry;
        if (!all_deleted && discard->branch_problem.empty() && git.resolve_commit(branch_ref(entry))) {
            const Outcome outcome = update_refs(git, deletion(entry));
            discard->branch_problem = outcome.ok() ? "" : "git could not delete it: " + outcome.reason();
        }
        if (!discard->branch_problem.empty()) {
            entry.tip.clear();
        } else if (!entry.branch_settings.empty()) {
            git.attempt({"config", "--local", "--remove-section", "branch." + entry.record.tree->branch});
        }
    }
}

void take_checkouts(const git::Git& git, std::vector<Discard>& discards) {
    std::vector<Discard*> all;
    for (Discard& discard : discards) {
        if (discard.entry.takes_tree) {
            take_tree(discard);
        }
        all.push_back(&discard);
    }
    try {
        take_branches(git, all);
    } catch (const Error& error) {
        for (Discard& discard : discards) {
            discard.branch_problem = std::exchange(discard.entry.tip, "").empty() ? "" : error.what();
        }
    }
    for (const Discard& discard : discards) {
        try {
            if (!discard.tree_problem.empty() || !discard.branch_problem.empty()) {
                write_entry(discard.entry);
            }
        } catch (const Error&) {
            // The entry then claims more than went, and an undo passes over what is in place.
        }
    }
}

/// The record is still that of the removed agent, which nobody has started again.
bool record_may_go(const TrashEntry& entry) {
    const auto record = store::find_record(entry.record.id);
    return record && record->created == entry.record.created && !store::is_live(store::load_status(record->id).state);
}

} // namespace

std::multimap<std::string, fs::path> branches_in_use(const fs::path& common_dir,
                                                     const std::vector<git::Worktree>& trees) {
    std::multimap<std::string, fs::path> users;
    for (const git::Worktree& tree : trees) {
        users.emplace(tree.branch, tree.path);
    }
    std::vector<fs::path> git_dirs = list_dir(common_dir / "worktrees");
    git_dirs.push_back(common_dir);
    for (const fs::path& git_dir : git_dirs) {
        for (const char* file : {"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"}) {
            if (const auto name = read_file_if_present(git_dir / file)) {
                const fs::path link(trim(read_file_if_present(git_dir / "gitdir").value_or(git_dir)));
                users.emplace(replace_all(trim(*name), "refs/heads/", ""), (git_dir / link).parent_path());
            }
        }
    }
    return users;
}

void discard_checkouts(const fs::path& common_dir, std::vector<Discard>& discards) {
    const git::Git git = literal_git_dir(common_dir);
    find_stray_commits(git, discards);
    note_branch_settings(git, discards);
    write_journal(git, discards);
    take_checkouts(git, discards);
}

void resume_discard(TrashEntry entry) {
    const git::Git git = literal_git_dir(entry.record.git_dir);
    const bool begun = path_taken(entry.trashed_tree()) || path_taken(entry.trashed_admin()) ||
                       path_taken(entry.trashed_record()) ||
                       (!entry.tip.empty() && !git.resolve_commit(branch_ref(entry)));
    if (!begun) {
        drop_saved_refs(entry);
        drop_entry(entry);
        return;
    }
    std::vector<Discard> discards{{.entry = std::move(entry)}};
    take_checkouts(git, discards);
    finish_discard(discards[0].entry);
}

void finish_discard(TrashEntry& entry) {
    if (entry.takes_record && !path_taken(entry.trashed_record()) && record_may_go(entry)) {
        move_path(store::record_dir(entry.record.id), entry.trashed_record());
    }
    entry.takes_record = path_taken(entry.trashed_record());
    if (entry.takes_tree || entry.takes_record || !entry.tip.empty()) {
        set_stage(entry, TrashStage::trashed);
    } else {
        drop_saved_refs(entry);
        drop_entry(entry);
    }
}

} // namespace roost::workspace
