#pragma once

// The first guard, for trees: whatever must keep one from being removed.

#include "roost/git/git.h"
#include "roost/store/record.h"

namespace roost::workspace {

/// Why something is kept, and what the user can do about it.
struct Obstacle {
    std::string cause;
    std::string next_step;
};

/// `2 uncommitted files (a, b)`; a long list is cut.
std::string name_files(const Strings& paths, std::string_view noun, std::size_t most = 5);

/// The git folder of the checkout at `folder`, by its `.git` alone; empty if it has none.
fs::path git_dir_of(const fs::path& folder);

/// Whether the folder is the checkout of `admin_dir`, and not something that took its name.
bool belongs_to(const fs::path& folder, const fs::path& admin_dir);

/// Whether the folder under `.git/worktrees/` is the one that roost made for this tree.
bool holds_token(const store::Tree& tree);

/// Whether what stands at the tree's path is still the tree that roost made.
bool is_own_tree(const store::Tree& tree);

/// Such as `rebase`, if one is paused in the checkout with this git folder; else empty.
std::string paused_operation(const fs::path& git_dir);

Obstacle paused_obstacle(const std::string& operation, const fs::path& checkout);

/// Whether the folder is a checkout or a bare repository.
bool is_repository(const fs::path& folder);

/// Whether the folder, below `tree`, can be made again: it matches one of `names`, or is tagged as a cache.
bool is_disposable(const fs::path& tree, const fs::path& folder, const Strings& names);

/// The object ids that these files would have, with or without git's filters.
Strings hash_files(const git::Git& git, const Strings& paths, bool filtered);

struct TreeContents {
    std::optional<Obstacle> obstacle;
    Strings ignored;                          ///< those of value: not disposable, and not just as roost put them there
    std::string staged;                       ///< a commit of what is staged, where `saved_work` does not hold that
    std::optional<std::uint64_t> plain_index; ///< the index's stamp, if it lists no submodule and hides no file
};

struct Inspection {
    Strings disposable;
    std::string saved_work; ///< a commit; uncommitted work that equals it is no obstacle
    bool alone = true;      ///< no other tree is being read, so git may use every core
};

/// Reads the tree for work that exists nowhere else. A failure is an obstacle too. The tree may be missing.
/// A plain index that has not changed since the `earlier` look is not listed again; the files are always read.
TreeContents inspect_tree(const store::Record& record, const Inspection& how, const TreeContents& earlier = {});

} // namespace roost::workspace
