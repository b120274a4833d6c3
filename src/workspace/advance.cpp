#include "roost/workspace/advance.h"

#include <algorithm>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"
#include "roost/workspace/history.h"

namespace roost::workspace {
namespace {

/// Out of reach of Ctrl-C, which would leave a checkout half written.
Outcome run_through(const git::Git& git, const Strings& args) {
    Command command = git.with_env("GIT_REFLOG_ACTION", "roost land").command(args);
    command.own_session = true;
    return run(command);
}

/// git lists the files that are in the way after a tab.
std::string what_blocks(const Outcome& outcome) {
    Strings files;
    for (const std::string& line : split(outcome.err, '\n')) {
        if (line.starts_with('\t')) {
            files.emplace_back(trim(line));
        }
    }
    return one_line(files.empty() ? outcome.reason() : "it would overwrite " + join(files, ", "), 300);
}

} // namespace

std::string find_landing_point(const git::Git& git, const git::MainBranch& main, const std::string& tip) {
    if (main.name.empty()) {
        throw Error("the repository has no main branch", "Name one with the `main_branch` key.");
    }
    if (main.local.empty()) {
        throw Error(formatted("there is no local branch {}", main.name),
                    formatted("Make it with `git branch {0} origin/{0}`, or set the `main_branch` key.", main.name));
    }
    History history(git, {tip}, main_tips(main));
    if (history.merge_base(tip, main.local).empty()) {
        throw Error(formatted("its branch shares no history with {}", main.name), "Merge it by hand.");
    }
    const std::string pushed = main.remote.empty() ? "" : history.merge_base(tip, main.remote);
    const std::string shared = pushed.empty() ? "" : history.merge_base(pushed, main.local);
    if (shared == pushed) {
        return main.local;
    }
    if (shared != main.local) {
        throw Error(formatted("it builds on commits of origin/{0}, and {0} has diverged from those", main.name),
                    formatted("Run `git pull --rebase` on {} first.", main.name));
    }
    return pushed;
}

bool advance_main(const git::Git& git, const git::MainBranch& main, const std::string& commit) {
    const std::string ref = "refs/heads/" + main.name;
    const auto trees = git::list_worktrees(git);
    if (git.resolve_commit(ref) != main.local) {
        return false;
    }
    const auto checkout = std::ranges::find(trees, main.name, &git::Worktree::branch);
    // Unlike update-ref, a fetch refuses a branch that is being rebased or bisected.
    const Outcome outcome =
        checkout == trees.end()
            ? run_through(git, {"fetch", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules",
                                ".", commit + ":" + ref})
            : run_through(git::Git(checkout->path),
                          {"-c", formatted("branch.{}.mergeOptions=", main.name), "merge", "--quiet", "--ff-only",
                           "--no-overwrite-ignore", "--no-autostash", commit});
    if (outcome.ok()) {
        return true;
    }
    if (checkout == trees.end()) {
        throw Error(formatted("cannot move {}: {}", main.name, what_blocks(outcome)));
    }
    throw Error(formatted("cannot move {} in {}: {}", main.name, show_path(checkout->path), what_blocks(outcome)),
                "Commit, stash or move what you have there, then land again.");
}

void advance_agent(const store::Record& record, const std::string& branch, const std::string& commit) {
    const fs::path& tree = record.tree.value().path;
    Strings args{"-c",      "core.hooksPath=/dev/null", "checkout",
                 "--quiet", "--no-overwrite-ignore",    "--no-recurse-submodules"};
    append(args, branch.empty() ? Strings{"--detach", commit} : Strings{"-B", branch, commit});
    const Outcome outcome = path_taken(tree)
                                ? run_through(git::Git(tree), args)
                                : run_through(git::Git(record.git_dir), {"branch", "--force", "--", branch, commit});
    if (!outcome.ok()) {
        throw Error("cannot move its branch to what landed: " + what_blocks(outcome));
    }
}

} // namespace roost::workspace
