#pragma once

// The second guard. What is removed is renamed, each part within its own file system, and an entry says where it
// came from. The entry is written first, so it is also the journal that a later command finishes from.

#include "roost/git/git.h"
#include "roost/store/record.h"

namespace roost::workspace {

/// The name of an entry's file, so that a change of stage is one rename, which works on a full disk.
enum class TrashStage { removing, trashed, restoring, purging };

struct TrashEntry {
    std::string name; ///< sorts by time
    TrashStage stage = TrashStage::removing;
    Time time = 0; ///< the same for all the entries of one removal
    bool automatic = false;
    std::string reason;
    store::Record record;

    bool takes_tree = false; ///< with its git folder; only that, if the tree was missing
    bool takes_record = false;
    bool loose_files = false; ///< it holds single files from a tree that stays
    std::string tip;          ///< where the branch was, if it takes that
    Strings branch_settings;  ///< each a key, a newline and a value

    std::string head;        ///< the commit that the tree had checked out
    std::string head_branch; ///< empty if detached
    std::string content;     ///< the saved commit that the tree's files should equal
    Strings disposable;
    Strings ignored;
    std::map<std::string, std::string> saved; ///< commits by their name below `saved_prefix`

    fs::path folder() const;
    fs::path file() const;
    fs::path trashed_admin() const;
    fs::path trashed_record() const;
    std::string saved_prefix() const { return "refs/roost-saved/" + name + "/"; }

    /// In `folder`, or beside the trees if those are on another file system.
    fs::path trashed_tree() const;

    /// Its files are gone, and only its commits are left.
    bool expired() const;
};

fs::path trash_dir();

/// Held by whoever removes, restores or purges. Take it before any repository's lock.
FileLock lock_removals();

TrashEntry new_entry(const store::Record& record, const std::string& reason, Time time);
void write_entry(const TrashEntry& entry);
void set_stage(TrashEntry& entry, TrashStage stage);

/// Oldest first. Entries that cannot be read are passed over, and so never touched.
std::vector<TrashEntry> list_trash();

/// Those that a command is at work on, or died in.
std::vector<TrashEntry> unfinished_entries();

/// Renames; never copies or overwrites. Makes the parent of `to`.
void move_path(const fs::path& from, const fs::path& to);

/// Moves the tree, or the path `below` it, to the same place in `trashed_tree`.
void move_to_trash(const TrashEntry& entry, const fs::path& below = {});

/// All of these `update-ref` commands or none. Neither Ctrl-C nor our own death leaves a lock file behind.
Outcome update_refs(const git::Git& git, const std::string& commands);

/// Deletes the entry's saved refs, less those whose name starts with `except`.
void drop_saved_refs(const TrashEntry& entry, std::string_view except = "/");

/// Deletes the entry itself, once it holds nothing.
void drop_entry(const TrashEntry& entry);

/// Moves single files or folders out of a tree that stays. Returns the folder that then holds them.
fs::path trash_files(const store::Record& record, const Strings& paths_below_tree, const std::string& reason);

} // namespace roost::workspace
