#pragma once

#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>

#include "roost/store/record.h"
#include "roost/util/paths.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {

/// A sandbox with a repository, for tests of how agents start.
struct StartBox : Sandbox {
    StartBox() { make_repository(); }

    /// Runs `new --name NAME ARGS...` and returns the agent's tree.
    fs::path start(const std::string& name, const Strings& args = {}) const {
        Strings all{"new", "--name", name};
        append(all, args);
        ok(all);
        return tree(name).path;
    }

    static store::Tree tree(const std::string& id) { return store::load_record(id).tree.value(); }

    /// All that a start may make or alter: the user's files and index, refs, config, trees and records.
    std::string footprint() const {
        return sh(
            R"sh(git status --porcelain=v2 --branch -uall --ignored; git diff; git for-each-ref refs/heads refs/stash
                       git worktree list --porcelain; git config --local --list
                       find . -name .git -prune -o -type f -exec cksum {} + | sort
                       find ~/.local/share/roost/worktrees/* ~/.local/state/roost/{agents,starts} -mindepth 1 -maxdepth 1 2>/dev/null || true)sh",
            app);
    }

    /// Checks that `new ARGS...` fails with this status and message, and changes nothing.
    void check_refused(const Strings& args, const std::string& message, int status = 1) const {
        const std::string before = footprint();
        Strings all{"new"};
        append(all, args);
        const Outcome outcome = roost(all);
        INFO(shell_line(all).substr(0, 200) << "\n" << outcome.err);
        CHECK(outcome.status == status);
        CHECK(outcome.err.contains(message));
        CHECK(outcome.out.empty());
        CHECK(footprint() == before);
    }

    /// Runs `new ARGS...`, and sends it the signal once the file `~/reached` exists. Returns its exit status.
    int signal_start(const Strings& args, int signal, bool whole_group = false) const {
        Strings all{roost_binary(), "new"};
        append(all, args);
        const pid_t pid = spawn({.argv = all, .own_session = true}, {});
        wait_until("the start to get that far", [&] { return fs::remove(home / "reached"); });
        kill(whole_group ? -pid : pid, signal);
        int status = 0;
        waitpid(pid, &status, 0);
        return exit_status(status);
    }

    /// Checks that the tree is what `git worktree add` makes of its commit: files, modes, index and status.
    void check_equals_gits(const fs::path& made, const fs::path& from) const {
        const fs::path plain = root / ("plain-" + random_hex(4));
        sh("git worktree add -q --detach " + plain.string() + " " + sh("git rev-parse HEAD", made), from);
        const std::string describe = R"sh(find . -path ./.git -prune -o -printf '%p %y %m %l\n' | sort | cksum
            find . -path ./.git -prune -o -type f -exec cksum {} + | sort | cksum
            git ls-files --stage -v | cksum; git status --porcelain -uall --ignored; git diff-files --name-only)sh";
        CHECK(sh(describe, made) == sh(describe, plain));
    }
};

} // namespace roost::test
