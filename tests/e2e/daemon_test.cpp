#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roost/ipc/client.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {
namespace {

std::size_t control_clients(const Sandbox& box) {
    return std::ranges::count(box.tmux({"list-clients", "-F", "#{client_control_mode}"}), '1');
}

std::string carrier_now(const Sandbox& box) {
    return box.json({"daemon", "status"})["servers"][0]["carrier"];
}

void await_carrier(const Sandbox& box, const std::string& carrier) {
    wait_until("the " + carrier + " carrier", [&] { return carrier_now(box) == carrier; });
}

std::size_t daemons() {
    return std::ranges::count_if(platform::all_processes(), [](const platform::ProcessInfo& process) {
        const Strings argv = process.parent == getpid() ? platform::process_arguments(process.pid) : Strings{};
        return argv.size() == 2 && argv[1] == "serve";
    });
}

} // namespace

TEST_CASE("twenty racing commands share one daemon", "[daemon][carrier]") {
    const Sandbox box;
    Strings replies(20);
    parallel_for(
        20,
        [&](std::size_t index) {
            box.ok({"new", "same task"});
            replies[index] = std::to_string(box.daemon_pid());
        },
        20);
    CHECK(std::ranges::count(replies, replies[0]) == 20);
    wait_until("one daemon", [] { return daemons() == 1; });
    CHECK(box.json({"ls"}).size() == 20);
}

TEST_CASE("what happens while the daemon is dead is not lost", "[daemon][carrier]") {
    const Sandbox box;
    box.start_tmux();
    box.start_idle("a");
    box.ok({"new", "--exec", "--name", "b", "until [ -e go ]; do sleep 0.02; done; exit 7"});
    box.kill_daemon();
    box.ok({"emit", "waiting", "--id", "a", "--text", "still there?"});
    wait_until("the event to start the daemon",
               [&] { return box.tmux({"display-message", "-p", "#{roost_waiting}"}) == "1"; });
    CHECK(box.status("a")["question"] == "still there?");

    box.kill_daemon();
    box.sh("touch go");
    wait_until("the exit to start the daemon", [&] {
        box.tmux({"run-shell", "true"}); // tmux built with utempter can miss an exit until another child ends
        return box.tmux({"display-message", "-p", "#{roost_status}"}).contains("1 failed");
    });
    CHECK(box.status("b")["exit"] == 7);
}

TEST_CASE("killing the daemon under a flood of notifications harms nothing", "[daemon][carrier]") {
    const Sandbox box;
    box.start_tmux();
    const Json agent = box.start_idle("a");
    const std::string server = box.tmux({"display-message", "-p", "#{pid}"});
    const pid_t flood = spawn({.argv = {"bash", "-c",
                                        "until [ -e calm ]; do for i in {1..40}; do echo \"rename-window -t =home: "
                                        "w$i\"; done | tmux source-file -; done"}},
                              {});
    for (int round = 0; round < 12; ++round) {
        // Every other kill comes as the daemon starts, which is while it connects.
        if (round % 2 == 0) {
            await_carrier(box, box.carrier());
            box.kill_daemon();
        } else {
            CHECK(box.status("a")["pane"] == agent["pane"]);
            for (const platform::ProcessInfo& process : platform::all_processes()) {
                if (process.parent == getpid() &&
                    std::ranges::contains(platform::process_arguments(process.pid), "serve")) {
                    kill(process.pid, SIGKILL);
                }
            }
        }
    }
    box.sh("touch calm");
    waitpid(flood, nullptr, 0);
    CHECK(box.tmux({"display-message", "-p", "#{pid}"}) == server);
    CHECK(box.status("a")["state"] == "idle");
    box.kill_daemon();
    wait_until("every client and hub to go",
               [&] { return control_clients(box) == 0 && !box.tmux({"list-sessions"}).contains("_roost"); });
}

TEST_CASE("the server survives a user's panes or windows ending together", "[daemon][carrier]") {
    const Sandbox box;
    box.start_tmux();
    box.start_idle("a");
    const std::string server = box.tmux({"display-message", "-p", "#{pid}"});
    const bool safe_with_panes = box.tmux({"display-message", "-p", "#{version}"}) >= "3.7";
    for (const std::string more : {"split-window", "new-window", "split-window", "new-window"}) {
        await_carrier(box, box.carrier());
        box.tmux({"new-session", "-d", "-s", "mine", "cat", ";", more, "-d", "-t", "=mine:", "cat", ";", more, "-d",
                  "-t", "=mine:", "cat"});
        // No roost command runs here: the daemon has to notice by itself.
        wait_until("the control client to leave",
                   [&] { return control_clients(box) == 0 || (safe_with_panes && more == "split-window"); });
        box.sh("kill $(tmux list-panes -s -t =mine: -F '#{pane_pid}')");
        wait_until("the session to end", [&] { return !box.tmux({"list-sessions"}).contains("mine"); });
        REQUIRE(box.tmux({"display-message", "-p", "#{pid}"}) == server);
    }
    await_carrier(box, box.carrier());
    box.tmux({"split-window", "-d", "-t", "=home:"});
    wait_until("the silent split to be seen", [&] { return control_clients(box) == 0 || safe_with_panes; });
    CHECK(box.status("a")["state"] == "idle");
}

TEST_CASE("the server survives the control client leaving amid other clients", "[daemon]") {
    const Sandbox box;
    box.start_tmux();
    box.start_idle("a");
    const std::string server = box.tmux({"display-message", "-p", "#{pid}"});
    const pid_t others =
        spawn({.argv = {"bash", "-c", "until [ -e calm ]; do tmux has & tmux has & tmux has; wait; done"}}, {});
    for (int round = 0; round < 30; ++round) {
        CHECK(carrier_now(box) == box.carrier());
        box.ok({"daemon", "stop"});
    }
    box.sh("touch calm");
    waitpid(others, nullptr, 0);
    CHECK(box.tmux({"display-message", "-p", "#{pid}"}) == server);
}

TEST_CASE("the daemon leaves when no agent is live and takes its hub along", "[daemon][carrier]") {
    const Sandbox box;
    box.start_tmux();
    const std::string options = box.tmux({"show-options", "-g", ";", "show-options", "-gw", ";", "show-hooks", "-g"});
    box.start_idle("a");
    const pid_t pid = box.daemon_pid();
    box.ok({"park", "a"});
    wait_until("the daemon to leave", [&] { return !platform::process_info(pid); });
    wait_until("the hub to go", [&] { return box.tmux({"list-sessions", "-F", "#{session_name}"}) == "home"; });
    CHECK(box.tmux({"display-message", "-p", "#{roost_status}"}) == "1 parked");
    CHECK(box.tmux({"show-options", "-g", ";", "show-options", "-gw", ";", "show-hooks", "-g"}) == options);
}

TEST_CASE("a newer binary takes over under running agents", "[daemon][carrier]") {
    const Sandbox box;
    box.sh("mkdir installed; cp -L ../bin/roost installed/; installed/roost new --name a 'ask: sure?'");
    const auto status = [&](const std::string& verb) {
        return parse_json(box.sh("installed/roost " + verb + " --json"), verb);
    };
    wait_until("the question", [&] { return status("status a")["state"] == "waiting"; });
    const Json old_pid = status("daemon status")["pid"];
    box.sh("cp -L ../bin/roost installed/next; mv installed/next installed/roost");
    wait_until("a new daemon", [&] { return status("daemon status")["pid"] != old_pid; });
    const Json agent = status("status a");
    CHECK(agent["question"] == "sure?");
    box.tmux({"send-keys", "-t", agent["pane"], "yes", "Enter"});
    CHECK(box.wait_for("a", "idle")["summary"] == "yes");
}

TEST_CASE("a flooding pane or a stalled client or a stopped server delays nobody else", "[daemon][carrier]") {
    const Sandbox box;
    box.start_idle("a");
    box.sh("tmux -L other new-session -d; TMUX=$(tmux -L other display -p '#{socket_path},#{pid},0') roost new --name "
           "frozen task");
    box.wait_for("frozen", "idle");
    const pid_t other = std::stoi(box.sh("tmux -L other display -p '#{pid}'"));
    box.ok({"new", "--name", "flood", "--agent", "yes", "flood"});
    const ipc::Connection stalled = ipc::open_stream("subscribe", {});
    ipc::Connection rude(ipc::connect_socket(run_dir()));
    CHECK((rude.send(Json::array({1})) && rude.receive(30s).value_or("").contains("failure")));

    kill(other, SIGSTOP);
    for (int round = 0; round < 8; ++round) {
        box.roost({"emit", "waiting", "--id", "a", "--file", "-"}, std::to_string(round) + std::string(100'000, '?'));
        CHECK(box.status("a")["question"].get<std::string>().starts_with(std::to_string(round)));
    }
    box.ok({"kill", "flood"});
    CHECK(box.status("frozen")["state"] == "idle");
    kill(other, SIGCONT);
    box.ok({"kill", "frozen"});
    box.sh("tmux -L other kill-server");
}

TEST_CASE("records and the socket are the user's alone", "[daemon]") {
    const Sandbox box;
    box.sh("umask 0; roost new --name a task");
    box.wait_for("a", "idle");
    CHECK(box.sh("find .local/state/roost -maxdepth 2 -type d -perm /077").empty());
    if (geteuid() != 0) {
        return; // only root can act as someone else
    }
    const auto as_stranger = [](const auto& act) {
        REQUIRE(seteuid(65534) == 0);
        auto result = act();
        REQUIRE(seteuid(0) == 0);
        return result;
    };
    const auto can_read = [](const fs::path& path) { return faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) == 0; };
    box.sh("chmod 755 .. . .local .local/state");
    CHECK(as_stranger([&] { return can_read(state_dir().parent_path()); }));
    CHECK_FALSE(as_stranger([&] { return can_read(state_dir() / "agents/a/meta.json"); }));

    // The daemon asks who is calling, so folders that were opened up by mistake let nobody in.
    box.sh("cd .local/state/roost; chmod 755 . run; chmod 777 run/daemon.sock");
    Fd socket = as_stranger([] { return ipc::connect_socket(run_dir()); });
    REQUIRE(socket);
    ipc::Connection stranger(std::move(socket));
    CHECK_FALSE((stranger.send({{"op", "list"}}) && stranger.receive(30s).has_value()));
}

TEST_CASE("a fetch that hangs delays nobody else", "[daemon]") {
    const Sandbox box;
    box.make_repository();
    box.start_idle("a");
    box.sh("mkfifo ~/gate; git config remote.origin.uploadpack 'touch ~/fetching; cat ~/gate; git-upload-pack'");
    ipc::call("fetch_projects", Json::object());
    wait_until("the fetch", [&] { return path_taken(box.home / "fetching"); });

    const fs::path tree = box.start_idle("b")["worktree"].get<std::string>();
    box.ok({"send", "b", "run: echo answered"});
    CHECK(box.ok({"result", "b"}) == "answered");
    box.ok({"stop", "b", "--force"});
    CHECK_FALSE(path_taken(tree));
    box.sh("timeout 10 sh -c ': >~/gate'"); // fails if the fetch had ended
}

TEST_CASE("a job at low priority lowers its whole session", "[daemon]") {
    const pid_t job = fork();
    if (job == 0) {
        setsid();
        platform::lower_priority();
        const std::string group = run({.argv = {"cat", "/proc/self/autogroup"}}).out;
        _exit(nice(0) == 19 && (group.empty() || group.ends_with("nice 19\n")) ? 0 : 1);
    }
    int status = -1;
    waitpid(job, &status, 0);
    CHECK(status == 0);
}

TEST_CASE("one damaged record hides no other and a long state path works", "[daemon]") {
    const Sandbox box;
    setenv("XDG_STATE_HOME", (box.home / std::string(150, 'l') / "it's #(odd)").c_str(), 1);
    box.start_idle("good");
    box.ok({"new", "--exec", "--name", "bad", "echo said"});
    const fs::path record = box.wait_for("bad", "done")["record"];
    CHECK(read_file(record / "agent.log") == "said\n");
    CHECK(carrier_now(box) == box.carrier());
    box.ok({"daemon", "stop"});
    write_file(record / "meta.json", "{\"format\": 1, \"ta");
    const Outcome listed = box.roost({"ls"});
    CHECK_THAT(listed.out, has("good"));
    CHECK_THAT(listed.err, has("bad/meta.json is not valid JSON"));
}

} // namespace roost::test
