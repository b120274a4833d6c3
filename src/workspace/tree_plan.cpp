#include "roost/workspace/tree_plan.h"

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::workspace {
namespace {

std::string admin_text(const fs::path& admin_dir, const std::string& name) {
    return std::string(trim(read_file_if_present(admin_dir / name).value_or("")));
}

/// Newer git may write the way back to the tree as a relative path.
fs::path admin_dir_of(const fs::path& common_dir, const fs::path& tree) {
    for (const fs::path& admin_dir : list_dir(common_dir / "worktrees")) {
        if ((admin_dir / admin_text(admin_dir, "gitdir")).lexically_normal() == tree / ".git") {
            return admin_dir;
        }
    }
    return {};
}

[[noreturn]] void refuse_held_branch(const std::string& branch, const fs::path& tree) {
    throw Error(formatted("the branch {} is checked out in {}", branch, show_path(tree)),
                path_taken(tree)
                    ? formatted("Work there with `roost open {}`, or start beside it with --base {}.",
                                shell_quote(tree.string()), shell_quote(branch))
                    : formatted("That folder is missing. If it is gone for good, run `git worktree remove {}`.",
                                shell_quote(tree.string())));
}

fs::path unused_path(const fs::path& folder, const std::string& id) {
    fs::path path = folder / id;
    for (int attempt = 2; path_taken(path); ++attempt) {
        path = folder / formatted("{}.{}", id, attempt);
    }
    return path;
}

} // namespace

std::string branch_for(const std::string& id) {
    return "roost/" + id;
}

fs::path trees_dir(const config::Settings& settings, const fs::path& project) {
    const fs::path chosen =
        settings.worktree_root.empty() ? data_dir() / "worktrees" : project / expand_home(settings.worktree_root);
    const fs::path root = fs::weakly_canonical(chosen / "x").parent_path();
    if (root == project) {
        throw Error("`worktree_root` cannot be the repository itself", "Name a folder, such as \".roost/worktrees\".");
    }
    const fs::path named = project.filename().string().starts_with('.') ? project.parent_path() : project;
    return is_within(root, project) && !settings.worktree_root.empty() ? root : root / named.filename();
}

TreePlan plan_tree(const Source& source, const fs::path& folder, const std::string& id, const StartingPoint& point,
                   const std::map<std::string, Branch>& branches) {
    store::Tree tree{.path = unused_path(folder, id),
                     .branch = point.branch.empty() ? branch_for(id) : point.branch,
                     .base = point.commit,
                     .main_hint = source.main_hint,
                     .token = random_hex(16),
                     .owns_branch = point.owns_branch};
    const auto branch = branches.find(tree.branch);
    if (branch == branches.end()) {
        return {.tree = tree, .upstream = point.upstream};
    }
    tree.base = branch->second.tip;
    if (branch->second.tree.empty()) {
        return {.tree = tree, .present = Present::branch};
    }
    tree.path = branch->second.tree;
    const fs::path admin_dir = admin_dir_of(source.repository.common_dir, tree.path);
    tree.token = admin_dir.empty() ? "" : admin_text(admin_dir, "roost-token");
    if (tree.token.empty() || tree.path.filename() != id) {
        refuse_held_branch(tree.branch, tree.path);
    }
    return plan_return(source, tree);
}

TreePlan plan_return(const Source& source, const store::Tree& tree) {
    TreePlan plan{.tree = tree};
    const fs::path admin_dir = plan.tree.admin_dir = admin_dir_of(source.repository.common_dir, tree.path);
    const bool ours = !admin_dir.empty() && (tree.token.empty() || admin_text(admin_dir, "roost-token") == tree.token);
    if (ours && path_taken(tree.path / ".git")) {
        plan.present = Present::tree;
        return plan;
    }
    if (path_taken(tree.path) || (!ours && !admin_dir.empty())) {
        throw Error(formatted("{} is no longer the tree that roost made there", show_path(tree.path)),
                    "Move it away, or use another name.");
    }
    if (ours && path_taken(admin_dir / "locked")) {
        throw Error(formatted("the tree {} is missing, and locked", show_path(tree.path)),
                    formatted("Mount its disk, or run `git worktree unlock {}`.", shell_quote(tree.path.string())));
    }
    plan.tree.links = plan.tree.copies = {};
    if (ours) {
        plan.present = Present::registration;
        return plan;
    }
    plan.tree.token = random_hex(16);
    if (const auto branches = branches_like(source.git, tree.branch); branches.contains(tree.branch)) {
        if (const fs::path& holder = branches.at(tree.branch).tree; !holder.empty()) {
            refuse_held_branch(tree.branch, holder);
        }
        plan.present = Present::branch;
    }
    return plan;
}

fs::path unready_mark(const store::Tree& tree) {
    return tree.admin_dir / "roost-unready";
}

fs::path find_admin_dir(const fs::path& common_dir, const std::string& name, const std::string& text) {
    for (const fs::path& admin_dir : list_dir(common_dir / "worktrees")) {
        if (!text.empty() && admin_text(admin_dir, name).contains(text)) {
            return admin_dir;
        }
    }
    return {};
}

} // namespace roost::workspace
