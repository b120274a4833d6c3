#include <set>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/workspace/make_tree.h"
#include "roost/workspace/spare.h"
#include "roost/workspace/tree_check.h"

namespace roost::workspace {
namespace {

/// A second Ctrl-C must not reach the git that cleans up after the first.
git::Git sheltered_git(const fs::path& dir) {
    return git::Git(dir).unattended(0ms);
}

fs::path admin_dir_made_for(const fs::path& common_dir, const TreePlan& plan) {
    if (plan.present == Present::registration) {
        return plan.tree.admin_dir;
    }
    const fs::path marked = find_admin_dir(common_dir, "roost-token", plan.tree.token);
    return marked.empty() ? find_admin_dir(common_dir, "locked", plan.tree.token) : marked;
}

void delete_own(const fs::path& folder) {
    if (std::error_code error; path_taken(folder) && fs::remove_all(folder, error) != 0 && error) {
        // Some package managers make their folders read-only.
        run({.argv = {"chmod", "-R", "u+rwX", folder}});
        fs::remove_all(folder);
    }
}

void delete_branch(const fs::path& common_dir, const store::Tree& tree) {
    const git::Git git = sheltered_git(common_dir);
    const auto branches = branches_like(git, tree.branch);
    if (branches.contains(tree.branch) && branches.at(tree.branch).tree.empty() &&
        git.attempt({"update-ref", "-d", "refs/heads/" + tree.branch, tree.base}).ok()) {
        git.attempt({"config", "--remove-section", "branch." + tree.branch});
    }
}

} // namespace

void unmake_tree(const fs::path& common_dir, const TreePlan& plan) {
    if (plan.present == Present::tree) {
        return;
    }
    const fs::path& path = plan.tree.path;
    const fs::path discarded = path.parent_path() / (".discarded-" + plan.tree.token);
    if (path_taken(common_dir)) {
        const FileLock lock = git::lock_repository(common_dir);
        const fs::path admin_dir = admin_dir_made_for(common_dir, plan);
        if (!admin_dir.empty() && belongs_to(path, admin_dir)) {
            fs::rename(path, discarded);
        }
        if (!admin_dir.empty() && plan.present != Present::registration) {
            rmdir(path.c_str());
            fs::remove_all(admin_dir);
            rmdir(admin_dir.parent_path().c_str());
        }
        if (plan.present == Present::nothing) {
            delete_branch(common_dir, plan.tree);
        }
    }
    delete_own(taken_spare(plan.tree));
    delete_own(discarded);
}

bool was_worked_in(const fs::path& common_dir, const TreePlan& plan, fs::file_time_type left) {
    const store::Tree& tree = plan.tree;
    const fs::path admin_dir = admin_dir_made_for(common_dir, plan);
    if (admin_dir.empty() || !path_taken(admin_dir / "index")) {
        return false;
    }
    if (!belongs_to(tree.path, admin_dir)) {
        return plan.present != Present::registration;
    }
    const Outcome status = sheltered_git(tree.path).attempt(
        {"status", "--porcelain=v2", "-z", "--branch", "-uall", "--ignored", "--ignore-submodules=none"});
    const std::set<std::string> copies(tree.copies.begin(), tree.copies.end());
    return !status.ok() || std::ranges::any_of(split(status.out, '\0'), [&](const std::string& entry) {
        if (entry.starts_with('#')) {
            return entry.starts_with("# branch.oid ") && !entry.ends_with(tree.base);
        }
        const std::string name = entry.substr(2);
        const bool ours = copies.contains(name) || std::ranges::contains(tree.links, name);
        return !ours || (!fs::is_symlink(tree.path / name) && fs::last_write_time(tree.path / name) > left);
    });
}

} // namespace roost::workspace
