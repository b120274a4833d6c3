// Removal that is killed, runs out of space, or meets another.

#include <csignal>
#include <fcntl.h>
#include <future>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roost/workspace/trash.h"
#include "support/catch.h"
#include "support/removal.h"

namespace roost::test {
namespace {

/// Whether the traced process is about to rename or delete something, or has just done so.
bool at_step(pid_t pid, bool& changing) {
    __ptrace_syscall_info call{};
    ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof call, &call);
    if (call.op == PTRACE_SYSCALL_INFO_ENTRY) {
        changing = call.entry.nr == SYS_renameat2 || call.entry.nr == SYS_unlinkat;
#ifdef SYS_rename
        changing = changing || call.entry.nr == SYS_rename || call.entry.nr == SYS_unlink;
#endif
    }
    return changing;
}

/// Runs roost and sends it SIGKILL at its `step`th step. False if it ended before that.
bool kill_at_step(Strings args, int step) {
    args.insert(args.begin(), roost_binary());
    std::vector<char*> argv;
    for (std::string& arg : args) {
        argv.push_back(arg.data());
    }
    argv.push_back(nullptr);
    const Fd null = open_file("/dev/null", O_RDWR);
    const pid_t pid = fork();
    if (pid == 0) {
        dup2(null.get(), 1);
        dup2(null.get(), 2);
        ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
        execv(argv[0], argv.data());
        _exit(127);
    }
    int status = 0;
    bool changing = false;
    while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status)) {
        const int signal = WSTOPSIG(status);
        if (signal == SIGTRAP) {
            ptrace(PTRACE_SETOPTIONS, pid, nullptr, PTRACE_O_TRACESYSGOOD);
        } else if (signal == (SIGTRAP | 0x80) && at_step(pid, changing) && step-- == 0) {
            kill(pid, SIGKILL);
            waitpid(pid, nullptr, 0);
            return true;
        }
        ptrace(PTRACE_SYSCALL, pid, nullptr, static_cast<long>((signal & 0x7f) == SIGTRAP ? 0 : signal));
    }
    return false;
}

TEST_CASE("Whichever step kill -9 hits the next command finishes the job", "[removal]") {
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    const std::string tip = box.play("c $W g x; c $W g y; squash; echo key >$W/.env; git rev-parse roost/a");
    const auto before = read_tree(tree);
    const bool during_undo = GENERATE(false, true);
    int step = 0;
    for (bool killed = true; killed; ++step) {
        INFO("step " << step << (during_undo ? " of undo" : " of sweep"));
        killed = !during_undo && kill_at_step({"sweep", "--force", "--no-fetch"}, step);
        box.ok({"sweep", "--force", "--no-fetch"});
        REQUIRE_FALSE(path_taken(tree));
        REQUIRE(box.play("git worktree list | wc -l; git branch --list 'roost/*'; roost ls --json") == "1\n[]");
        if (during_undo) {
            box.tidy();
            killed = kill_at_step({"undo"}, step);
        }
        if (!box.json({"trash"}).empty()) {
            box.ok({"undo"});
        }
        REQUIRE(read_tree(tree) == before);
        REQUIRE(box.play("git -C $W status --porcelain; git -C $W rev-parse HEAD; git for-each-ref refs/roost-saved") ==
                tip);
        REQUIRE(box.has_record("a"));
    }
    CHECK(step > 10);
}

TEST_CASE("The daemon finishes a removal whose command was killed", "[removal]") {
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    box.play("c $W g x; squash");
    for (int step = 0; path_taken(tree); ++step) {
        REQUIRE(kill_at_step({"sweep", "--force", "--no-fetch"}, step));
        wait_until("the entry to be settled", [] { return workspace::unfinished_entries().empty(); });
    }
    CHECK_FALSE(box.has_branch("roost/a"));
    CHECK_FALSE(path_taken(store::record_dir("a")));
}

TEST_CASE("Two sweeps at once remove each agent once", "[removal]") {
    const RemovalBox box;
    for (const std::string id : {"a", "b", "c", "d"}) {
        box.start_idle(id);
        box.play("c " + box.tree(id).string() + " " + id + " x; squash roost/" + id);
    }
    auto other = std::async(std::launch::async, [&] { return box.json({"sweep", "--force"}); });
    const Json rows = box.json({"sweep", "--force"});
    const Json other_rows = other.get();
    INFO(rows << other_rows);
    CHECK(rows.size() + other_rows.size() == 4);
    CHECK(box.json({"trash"}).size() == 4);
    CHECK(box.play("git worktree list | wc -l; git branch --list 'roost/*'") == "1");
}

/// Runs the script in a mount namespace where `$S` is a small file system of its own, which `fill` fills.
std::optional<std::string> with_small_disk(const RemovalBox& box, const std::string& script) {
    const std::string small = make_private_dir(box.root / "small");
    const std::string mount = "mount -t tmpfs -o size=4m none " + small;
    if (!run({.argv = {"unshare", "-rm", "sh", "-c", mount}}).ok()) {
        WARN("skipped: no mount namespace can be made here");
        return std::nullopt;
    }
    return box.sh("export -f c; S=" + small + " unshare -rm bash -ec " + shell_quote(mount + R"(
        trap 'roost daemon stop >/dev/null' EXIT
        fill() { cat /dev/zero >$S/filler 2>&- || true; }
        start() {
            roost new --name a 'exit: 0' >/dev/null; roost wait a >/dev/null; W=$(roost status a --json | jq -r .worktree)
            seq 50000 >$W/big; git -C $W add big; c $W g x; git merge -q roost/a; echo key >$W/.env
        }
        intact() { cmp big $W/big; git --no-optional-locks -C $W status --porcelain; cat $W/.env; roost status a >/dev/null; }
        )" + script));
}

TEST_CASE("The trash of trees on another file system is on that one", "[removal]") {
    const RemovalBox box;
    box.configure("worktree_root = '" + (box.root / "small/trees").string() + "'\n");
    const auto output = with_small_disk(box, R"(
        start; roost sweep --force >/dev/null; test ! -e $W; roost tidy-trash
        find $S -name .env -o -name big | xargs -n1 basename; roost undo >/dev/null; intact)");
    CHECK(output.value_or(".env\nkey") == ".env\nkey");
}

TEST_CASE("A full disk loses nothing and the next command finishes the job", "[removal]") {
    const RemovalBox box;
    const std::string full =
        GENERATE("export XDG_DATA_HOME=$S/data", "cp -a . $S/app; cd $S/app",
                 "export XDG_DATA_HOME=$S/data XDG_STATE_HOME=$S/state; cp -a . $S/app; cd $S/app");
    INFO(full);
    const auto output = with_small_disk(box, full + R"(
        start; fill; roost sweep --force --no-fetch >/dev/null || echo refused; intact
        rm $S/filler; roost sweep --force --no-fetch >/dev/null; test ! -e $W; roost tidy-trash
        fill; roost undo >/dev/null || echo refused
        rm $S/filler; roost undo >/dev/null; intact)");
    const std::string expected = "refused\nkey\nrefused\nkey";
    CHECK(output.value_or(expected) == expected);
}

} // namespace
} // namespace roost::test
