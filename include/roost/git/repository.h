#pragma once

#include <map>

#include "roost/git/git.h"

namespace roost::git {

/// A repository as seen from one folder. All paths are canonical.
struct Repository {
    fs::path project;    ///< the main checkout; for a bare repository, its git folder
    fs::path common_dir; ///< the git folder that all its trees share
    fs::path checkout;   ///< the top of the tree that the folder is in; empty if it is in none
    fs::path prefix;     ///< the folder, below `checkout`
};

/// Nothing outside a repository, or where git is not installed. Throws if git finds one and refuses it.
std::optional<Repository> find_repository(const fs::path& dir);

/// Serialises roost's changes to one repository. Not re-entrant: a process that takes it twice waits for itself.
FileLock lock_repository(const fs::path& common_dir);

struct Worktree {
    fs::path path;
    std::string head;   ///< a commit; empty if bare or unborn
    std::string branch; ///< short name; empty if detached
    bool bare = false;
    bool locked = false;
    bool missing = false; ///< git calls it prunable
};

/// The main one comes first.
std::vector<Worktree> list_worktrees(const Git& git);

struct Ref {
    std::string target;   ///< an object id
    std::string symbolic; ///< the full ref that it points to, if it is symbolic
};

/// By full name.
using Refs = std::map<std::string, Ref>;

/// The refs under these prefixes, in one call.
Refs list_refs(const Git& git, const Strings& prefixes = {"refs/heads/", "refs/remotes/"});

struct MainBranch {
    std::string name;   ///< short, such as `main`; empty if there is none
    std::string local;  ///< the commit of `refs/heads/NAME`, or empty
    std::string remote; ///< the commit of `refs/remotes/origin/NAME`, or empty
};

/// The `main_branch` key, else `origin/HEAD`, else `main` or `master`, else `fallback`.
MainBranch find_main_branch(const Refs& refs, const std::string& configured, const std::string& fallback);

} // namespace roost::git
