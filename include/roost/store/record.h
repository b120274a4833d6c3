#pragma once

#include <functional>
#include <map>
#include <optional>

#include "roost/util/clock.h"
#include "roost/util/files.h"
#include "roost/util/text.h"

namespace roost::store {

/// The git worktree that an agent works in.
struct Tree {
    fs::path path;
    std::string branch;
    std::string base;      ///< the commit it started from
    std::string main_hint; ///< the branch that the main checkout was on at the start
    fs::path admin_dir;    ///< its folder under `.git/worktrees/`
    /// Set if roost made the tree. The file `roost-token` in `admin_dir` holds the same text, which shows that what
    /// stands at `path` is still that tree. Empty for an adopted tree, which roost never deletes.
    std::string token;
    bool owns_branch = false; ///< roost named the branch, so it may delete it
    bool stranger = false;    ///< it holds a fork's code, so it is never trusted automatically
    Strings links;            ///< what roost linked in, by path below the tree
    Strings copies;           ///< the files that roost copied in
};

/// What an agent used, where its program reports that.
struct Usage {
    std::string model;
    std::optional<std::int64_t> input_tokens;
    std::optional<std::int64_t> output_tokens;
    std::map<std::string, std::int64_t> tools; ///< calls by name
    std::int64_t errors = 0;
};

/// What an agent is: `meta.json`. Commands write it; its live state is a `Status`.
struct Record {
    std::string id;
    std::string task;
    std::string agent; ///< an adapter's name; empty with `exec`
    std::string model;
    Strings args;      ///< what followed `--`
    bool exec = false; ///< the task is a shell command
    fs::path project;  ///< the repository's main checkout; empty outside one
    fs::path git_dir;  ///< the repository's common git folder
    fs::path dir;      ///< where it runs
    std::optional<Tree> tree;
    bool shares_tree = false; ///< `tree` is another agent's: this one never removes, lands or rewinds it
    bool adopted = false;
    int port = 0;    ///< the first of its block
    int ports = 0;   ///< the size of its block
    int request = 0; ///< the pull request that it was started from
    std::string parent;
    bool pinned = false;
    std::string next_turn_note; ///< to tell it with its next turn, such as that its files were rewound
    Time created = 0;

    // Filled in when it ends.
    Time ended = 0;
    std::int64_t turns = 0;
    Usage usage;
};

/// Letters, digits, `-`, `_` and inner dots, up to 64: safe as a folder, a branch and a tmux name.
bool is_valid_id(std::string_view id);

fs::path records_dir();

/// Throws for an id that is not valid.
fs::path record_dir(const std::string& id);

/// The names of all record folders, in order.
Strings record_ids();

/// Nothing if it has no `meta.json`, as while `new` is at work. Throws for a damaged one, or one of a later format.
std::optional<Record> find_record(const std::string& id);

/// Throws also if there is none.
Record load_record(const std::string& id);

/// Every record that can be read; `on_damaged` hears of the others.
std::vector<Record> load_records(const std::function<void(const std::string& problem)>& on_damaged = {});

/// Writes a record that nobody else knows yet, making its folder. Afterwards use `update_record`.
void save_record(const Record& record);

/// Reads, changes and writes under the record's lock. A running daemon hears of it through `ipc::reload`.
Record update_record(const std::string& id, const std::function<void(Record&)>& change);

/// The text of `meta.json`, and back; for a record that stands elsewhere, such as in the trash.
std::string record_to_text(const Record& record);
Record record_from_text(std::string_view text, const std::string& what);

} // namespace roost::store
