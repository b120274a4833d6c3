#pragma once

// What differs between two trees. `from` and `to` are ids of trees or commits.

#include <map>

#include "roost/git/git.h"

namespace roost::git {

/// One side of a change. The path is empty where the file does not exist.
struct Version {
    std::string path;
    std::string mode; ///< as git writes it, such as `100644`
    std::string id;

    bool exists() const { return !path.empty(); }
    bool is_file() const { return mode.starts_with("100"); }
    bool is_folder() const { return mode == "040000"; }
    bool is_submodule() const { return mode == "160000"; }
};

struct Change {
    Version before;
    Version after;
    // Only `count_changes` fills these in.
    std::int64_t added = 0;
    std::int64_t removed = 0;
    bool binary = false;

    const std::string& path() const { return after.exists() ? after.path : before.path; }
    bool renamed() const { return before.exists() && after.exists() && before.path != after.path; }

    /// `added`, `deleted`, `renamed` or `modified`.
    std::string_view kind() const;
};

using Changes = std::vector<Change>;

/// The changed files, without looking for renames.
Changes list_changes(const Git& git, const std::string& from, const std::string& to);

/// The changed files with renames and line counts.
Changes count_changes(const Git& git, const std::string& from, const std::string& to);

struct LineCounts {
    std::int64_t added = 0;
    std::int64_t removed = 0;
};

LineCounts total_lines(const Changes& changes);

/// The ids of two trees; commits will not do.
using TreePair = std::pair<std::string, std::string>;

/// The changed files and folders of many pairs, with renames, in one call.
std::map<TreePair, Changes> compare_trees(const Git& git, const std::vector<TreePair>& pairs);

/// A patch that `git apply` takes, whatever the user's config. Without `binary`, such files are only named.
std::string make_patch(const Git& git, const std::string& from, const std::string& to, bool binary = true);

} // namespace roost::git
