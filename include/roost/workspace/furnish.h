#pragma once

// What makes a bare checkout ready to work in: the `link`, `copy` and `setup` keys, in that order.

#include "roost/config/settings.h"
#include "roost/git/repository.h"
#include "roost/store/record.h"
#include "roost/util/console.h"

namespace roost::workspace {

/// The paths to link and to copy, all found and checked before a tree is made.
struct Furnishings {
    fs::path from;                         ///< the checkout that copies come from
    std::map<std::string, fs::path> links; ///< targets, by path below the tree
    Strings copies;                        ///< files, links and folders
    fs::path trees;                        ///< never copied, even if it is inside a folder that is
};

/// Expands globs and `.worktreeinclude`. Warns of a missing path, and throws for one that leaves the repository.
Furnishings find_furnishings(const git::Repository& repository, const config::Settings& settings, Console& console);

/// Links and copies without overwriting anything, and lists what it put there in `tree`.
void furnish(const Furnishings& furnishings, const fs::path& common_dir, store::Tree& tree, Console& console);

/// Runs each command in `dir`, and shows its output as it comes. They have no terminal.
/// On a failure, or when `interrupted`, it ends all that they started and throws.
void run_setup(const Strings& commands, const fs::path& dir, const Environment& environment, Console& console);

/// Runs `setup`, then `check`, and ends all that they started. Returns the status of `check`; a failed setup throws.
int run_check(const Strings& setup, const std::string& check, const fs::path& dir, const Environment& environment,
              Console& console);

} // namespace roost::workspace
