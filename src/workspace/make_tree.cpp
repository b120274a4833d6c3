#include "roost/workspace/make_tree.h"

#include <set>
#include <thread>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/spare.h"
#include "roost/workspace/tree_check.h"

namespace roost::workspace {
namespace {

[[noreturn]] void refuse(const store::Tree& tree, const Outcome& outcome) {
    const bool clash = outcome.err.contains("'refs/heads/roost' exists");
    throw Error(formatted("cannot make a tree on {}: {}", tree.branch,
                          clash ? "git cannot keep that branch beside one called roost" : outcome.reason()),
                clash ? "Rename it: `git branch -m roost NEW-NAME`." : "");
}

void prepare_folder(const git::Repository& repository, const fs::path& folder) {
    if (is_within(folder, repository.project) && !is_within(folder, repository.common_dir)) {
        exclude_paths(repository.common_dir, {folder.lexically_relative(repository.project)});
    }
    if (std::error_code error; !fs::create_directories(folder, error) && error) {
        throw Error(formatted("cannot make a tree in {}: {}", show_path(folder), error.message()),
                    "Choose another place with the `worktree_root` key.");
    }
}

/// Concurrent `worktree add`s trip over each other's half-written folders, so this part is under the lock.
/// Until the token file stands, git's own lock carries the token, and so a crash at any point leaves a trace.
void register_tree(const Source& source, TreePlan& plan) {
    store::Tree& tree = plan.tree;
    Strings args{"worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", "roost " + tree.token};
    append(args, plan.present == Present::branch
                     ? Strings{"--", tree.path, tree.branch}
                     : Strings{"--no-track", "-b", tree.branch, "--", tree.path, tree.base});
    const FileLock lock = git::lock_repository(source.repository.common_dir);
    if (const Outcome added = source.git.attempt(args); !added.ok()) {
        refuse(tree, added);
    }
    tree.admin_dir = fs::canonical(git_dir_of(tree.path));
    write_file(tree.admin_dir / "roost-token", tree.token);
    fs::remove(tree.admin_dir / "locked");
}

void track_upstream(const Source& source, const TreePlan& plan, Console& console) {
    const std::string section = "branch." + plan.tree.branch;
    const FileLock lock = git::lock_repository(source.repository.common_dir);
    try {
        source.git.output({"config", section + ".remote", plan.upstream});
        source.git.output({"config", section + ".merge", "refs/heads/" + plan.tree.branch});
    } catch (const Error& error) {
        console.warn(formatted("{} does not track {}: {}", plan.tree.branch, plan.upstream, error.what()));
    }
}

void check_out(const store::Tree& tree, const Strings& args) {
    if (const Outcome outcome = git::Git(tree.path).attempt(args); !outcome.ok()) {
        refuse(tree, outcome);
    }
}

/// Writing files in parallel takes more work in all, so one start at a time does it, and only with cores to spare.
std::optional<FileLock> claim_idle_cores(const Source& source) {
    double load = 0;
    if (!is_large(source.repository.common_dir) || getloadavg(&load, 1) != 1 ||
        load >= std::thread::hardware_concurrency()) {
        return std::nullopt;
    }
    auto lock = FileLock::try_lock(run_dir() / "checkout.lock");
    return lock && !source.git.attempt({"config", "checkout.workers"}).ok() ? std::move(lock) : std::nullopt;
}

void check_out_head(const Source& source, const store::Tree& tree) {
    const auto cores = claim_idle_cores(source);
    Strings args = cores ? Strings{"-c", "checkout.workers=0"} : Strings{};
    append(args, {"reset", "--quiet", "--hard", "--no-recurse-submodules"});
    check_out(tree, args);
}

void add_tree(const Source& source, TreePlan& plan) {
    TakenSpare spare(source.repository.common_dir, plan.tree);
    register_tree(source, plan);
    const auto at_base = [&] {
        return plan.present == Present::nothing || git::Git(plan.tree.path).resolve_commit("HEAD") == plan.tree.base;
    };
    if (!spare || !at_base() || !spare.fill(plan.tree)) {
        check_out_head(source, plan.tree);
    }
}

/// The index outlived the folder, and with it whatever was staged.
void refill(const Source& source, const store::Tree& tree) {
    fs::create_directory(tree.path);
    write_file(tree.path / ".git", formatted("gitdir: {}\n", tree.admin_dir.string()));
    if (path_taken(tree.admin_dir / "index")) {
        check_out(tree, {"checkout-index", "--all", "--index"});
    } else {
        check_out_head(source, tree);
    }
}

std::string exclude_pattern(const std::string& path) {
    std::string pattern = "/";
    for (const char letter : path) {
        pattern += std::string_view("\\*?[ ").contains(std::string_view(&letter, 1)) ? "\\" : "";
        pattern += letter == '\n' || letter == '\r' ? '?' : letter;
    }
    return pattern;
}

} // namespace

void make_tree(const Source& source, TreePlan& plan, Console& console) {
    prepare_folder(source.repository, plan.tree.path.parent_path());
    console.progress("Checking out " + plan.tree.branch);
    if (plan.present == Present::registration) {
        refill(source, plan.tree);
    } else {
        add_tree(source, plan);
    }
    if (!plan.upstream.empty()) {
        track_upstream(source, plan, console);
    }
    console.progress("");
}

bool run_checkout_hook(const Source& source, const store::Tree& tree, const Environment& environment,
                       Console& console) {
    if (access(source.checkout_hook.c_str(), X_OK) != 0) {
        return false;
    }
    // Through a shell, since git also runs a script that has no #! line, and with git's helpers on PATH.
    const Outcome outcome =
        run({.argv = {"/bin/sh", "-c", R"sh(PATH=$(git --exec-path):$PATH; "$0" "$1" "$(git rev-parse HEAD)" 1 >&2)sh",
                      source.checkout_hook, std::string(tree.base.size(), '0')},
             .dir = tree.path,
             .environment = environment});
    if (!outcome.ok()) {
        console.warn("the post-checkout hook failed, though the tree is complete: " + outcome.reason());
    } else if (!trim(outcome.err).empty()) {
        console.note(std::string(trim(outcome.err)));
    }
    return true;
}

Strings ignored_among(const git::Git& git, const Strings& paths) {
    // The leading dot keeps a name that starts with a colon from being read as pathspec magic.
    std::string input;
    std::ranges::for_each(paths, [&](const std::string& path) { input += "./" + path + '\0'; });
    Strings ignored =
        paths.empty() ? paths : split(git.attempt({"check-ignore", "--no-index", "-z", "--stdin"}, input).out, '\0');
    std::ranges::for_each(ignored, [](std::string& path) { path.erase(0, 2); });
    return ignored;
}

void exclude_paths(const fs::path& common_dir, const Strings& paths) {
    const fs::path file = common_dir / "info/exclude";
    const FileLock lock = git::lock_repository(common_dir);
    const std::string text = read_file_if_present(file).value_or("");
    const Strings lines = split(replace_all(text, "\r", ""), '\n');
    std::set<std::string> known(lines.begin(), lines.end());
    std::string added;
    for (const std::string& path : paths) {
        added += known.insert(exclude_pattern(path)).second ? exclude_pattern(path) + "\n" : "";
    }
    if (!added.empty()) {
        fs::create_directories(file.parent_path());
        append_file(file, (text.empty() || text.ends_with('\n') ? "" : "\n") + added);
    }
}

} // namespace roost::workspace
