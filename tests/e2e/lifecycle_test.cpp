#include <csignal>

#include "roost/util/paths.h"
#include "roost/util/platform.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {
namespace {

pid_t pid_of(const Sandbox& box, const Json& status) {
    return std::stoi(box.tmux({"display-message", "-p", "-t", status["pane"], "#{pane_pid}"}));
}

Strings panes(const Sandbox& box) {
    return split(box.tmux({"list-panes", "-a", "-f", "#{!=:#{@roost_run},hub}", "-F", "#{pane_id}"}), '\n');
}

} // namespace

TEST_CASE("an agent's events set its state", "[lifecycle][carrier]") {
    const Sandbox box;
    box.ok({"new", "--name", "a", "ask: Which colour?"});
    const Json waiting = box.wait_for("a", "waiting");
    CHECK(waiting["question"] == "Which colour?");
    CHECK(waiting["kind"] == "folder");
    CHECK(waiting["worktree"].is_null());
    CHECK(box.json({"daemon", "status"})["servers"][0]["carrier"] == box.carrier());
    CHECK_THAT(box.ok({"ls"}), has("Which colour?"));
    CHECK(box.ok({"statusline", "--plain"}) == "1 waiting");

    box.tmux({"send-keys", "-t", waiting["pane"], "red", "Enter"});
    const Json idle = box.wait_for("a", "idle");
    CHECK(idle["summary"] == "red");
    CHECK(idle["question"].is_null());
    box.ok({"emit", "working", "--id", "a", "--text", "-from outside"});
    CHECK(box.status("a")["summary"] == "-from outside");
}

TEST_CASE("a program that reports nothing works while it prints", "[lifecycle][carrier]") {
    const Sandbox box;
    box.ok({"new", "--name", "a", "--agent", "sh",
            "until [ -e stop ]; do echo same; sleep 0.1; done; echo over; exec cat", "--", "-c"});
    box.wait_for("a", "working");
    box.sh("touch stop");
    const Json idle = box.wait_for("a", "idle");
    CHECK(idle["summary"] == "over");
    CHECK(box.roost({"park", "a"}).status == 2); // it could not come back
    box.tmux({"send-keys", "-t", idle["pane"], "more", "Enter"});
    box.wait_for("a", "working");
}

TEST_CASE("a command's exit status and output are kept however fast it ends", "[lifecycle][carrier]") {
    const Sandbox box;
    for (int code = 0; code < 12; ++code) {
        box.ok({"new", "--exec", "--name", "c" + std::to_string(code), "seq 5000; exit " + std::to_string(code)});
    }
    box.ok({"new", "--exec", "--name", "signalled", "kill -9 $$"});
    for (int code = 0; code < 12; ++code) {
        const Json status = box.wait_for("c" + std::to_string(code), code == 0 ? "done" : "failed");
        CHECK(status["exit"] == code);
        CHECK(status["pane"].is_null());
        const std::string log = read_file(fs::path(status["record"]) / "agent.log");
        CHECK(log.size() == 23893);
        CHECK((log == box.sh("seq 5000") + "\n"));
    }
    CHECK(box.wait_for("signalled", "failed")["exit"] == 137);
}

TEST_CASE("park and resume keep the conversation and the first environment", "[lifecycle][carrier]") {
    const Sandbox box;
    box.start_tmux();
    box.sh("FLAVOUR=mint roost new --name a first");
    const Json before = box.wait_for("a", "idle");
    box.start_idle("b");
    const pid_t pid = pid_of(box, before);
    box.ok({"park", "a"});
    CHECK(box.status("a")["state"] == "parked");
    CHECK(box.status("a")["summary"] == "answer 1");
    CHECK_FALSE(platform::process_info(pid));
    CHECK_FALSE(std::ranges::contains(panes(box), before["pane"].get<std::string>()));

    box.sh("cd /; FLAVOUR=lime roost resume a");
    const Json after = box.wait_for("a", "idle");
    CHECK(after["conversation"] == before["conversation"]);
    box.tmux({"send-keys", "-t", after["pane"], "run: echo $FLAVOUR $PWD", "Enter"});
    wait_until("the answer", [&] { return box.status("a")["summary"] == "mint " + box.home.string(); });
}

TEST_CASE("parking all idle agents passes over the pinned and the busy", "[lifecycle][carrier]") {
    const Sandbox box;
    box.start_idle("idle");
    box.start_idle("pinned");
    box.ok({"pin", "pinned"});
    box.ok({"new", "--name", "asking", "ask: ok?"});
    box.wait_for("asking", "waiting");
    CHECK(box.roost({"park", "asking"}).status == 2);
    box.ok({"park", "--idle"});
    CHECK(box.status("idle")["state"] == "parked");
    CHECK(box.status("pinned")["state"] == "idle");
    CHECK(box.status("asking")["state"] == "waiting");
    box.ok({"unpin", "pin"});
    CHECK(box.status("pinned")["pinned"] == false);
}

TEST_CASE("kill asks first and then insists and leaves the user's panes", "[lifecycle][carrier]") {
    const Sandbox box;
    box.ok({"new", "--exec", "--name", "polite",
            "trap 'echo bye >said; exit' TERM; touch polite; while :; do sleep 0.05; done"});
    box.ok({"new", "--exec", "--name", "stubborn",
            "trap '' TERM HUP; sleep 600 & echo $! >child; mv child stubborn; wait"});
    wait_until("the traps", [&] { return path_taken("polite") && path_taken("stubborn"); });
    const std::string beside =
        box.tmux({"split-window", "-d", "-P", "-F", "#{pane_id}", "-t", box.status("polite")["pane"]});

    box.ok({"kill", "polite", "stubborn"});
    CHECK(read_file("said") == "bye\n");
    CHECK_FALSE(platform::process_info(std::stoi(read_file("stubborn"))));
    CHECK(box.status("polite")["state"] == "stopped");
    CHECK(box.status("stubborn")["state"] == "stopped");
    CHECK(panes(box) == Strings{beside});
}

TEST_CASE("resume --all brings back those that the server took and no others", "[lifecycle][carrier]") {
    const Sandbox box;
    box.start_tmux();
    for (const char* name : {"lost", "killed", "parked", "closed"}) {
        box.start_idle(name);
    }
    box.ok({"kill", "killed"});
    box.ok({"park", "parked"});
    box.tmux({"kill-pane", "-t", box.status("closed")["pane"]});
    CHECK(box.wait_for("closed", "stopped")["evidence"] == "its pane was closed");
    if (GENERATE(false, true)) {
        box.kill_daemon();
    }
    box.tmux({"kill-server"});
    CHECK(box.wait_for("lost", "stopped")["evidence"] == "its tmux server ended");

    box.ok({"resume", "--all"});
    box.wait_for("lost", "idle");
    CHECK(box.status("killed")["state"] == "stopped");
    CHECK(box.status("closed")["state"] == "stopped");
    CHECK(box.status("parked")["state"] == "parked");
}

TEST_CASE("hostile text reaches the agent unchanged and runs nothing", "[lifecycle][carrier]") {
    const Sandbox box;
    const std::string bait =
        "-n 'a\" #(touch $HOME/ran) $(touch ~/ran) `touch ran`; \\; #{pid} #[x] {task} 日本語\n%end 1 1 1\n%exit;";
    const fs::path folder = make_private_dir(box.home / replace_all(bait, "/", ""));
    const std::string task = bait + std::string(60'000, 'x') + "\n;";
    const std::string id = box.ok({"new", "--dir", folder, task, "--", bait, ""});
    const Json status = box.wait_for(id, "idle");

    const Strings args = split(read_file(fs::path(status["record"]) / "toy-args"), '\0');
    CHECK(Strings(args.begin() + 2, args.end()) == Strings{bait, "", task});
    CHECK(status["task"] == task);
    CHECK(platform::process_directory(pid_of(box, status)) == folder);
    const pid_t beside = std::stoi(
        box.tmux({"split-window", "-d", "-P", "-F", "#{pane_pid}", "-c", "#{session_path}", "-t", status["pane"]}));
    wait_until("a new pane to start there too", [&] { return platform::process_directory(beside) == folder; });
    box.ok({"kill", id});
    CHECK(box.sh("find . -name ran", box.root).empty());
}

TEST_CASE("a secret reaches the agent and no file or argv or tmux log", "[lifecycle][carrier]") {
    const Sandbox box;
    box.make_repository();
    const std::string secret = "s3cr3t" + random_hex(8);
    Environment environment = current_environment();
    environment["API_KEY"] = secret;
    REQUIRE(run({.argv = {"roost", "new", "--name", "a", "run: echo ${#API_KEY}"}, .environment = environment}).ok());
    CHECK(box.wait_for("a", "idle")["summary"] == std::to_string(secret.size()));

    for (const std::string& form : {secret, to_hex(secret)}) {
        CHECK(run({.argv = {"grep", "-rlF", "-D", "skip", "-f", "-", box.root}, .input = form}).out.empty());
        for (const platform::ProcessInfo& process : platform::all_processes()) {
            REQUIRE_FALSE(join(platform::process_arguments(process.pid), " ").contains(form));
        }
    }
    const std::string server = box.tmux({"display-message", "-p", "#{pid}"});
    CHECK_FALSE(read_file("/proc/" + server + "/environ").contains(secret));
    CHECK_FALSE(read_file("/proc/" + std::to_string(box.daemon_pid()) + "/environ").contains(secret));
    const Terminal person(box, {"tmux", "attach", "-t", "=roost/a"});
    person.wait_for("roost/a");
    CHECK_FALSE(box.tmux({"show-messages", ";", "show-environment", "-g", ";", "show-environment", "-t", "=roost/a:"})
                    .contains(secret));
}

TEST_CASE("a record goes only after the checkpoint that is being taken", "[lifecycle]") {
    const Sandbox box;
    box.make_repository();
    // The filter holds up each checkpoint, and then notes whether the record is still there.
    box.sh(R"(c . .gitattributes 'f filter=slow'
              git config filter.slow.clean '[ -z "$GIT_OBJECT_DIRECTORY" ] ||
                  { sleep 0.5; ls ~/.local/state/roost/agents | wc -l >>~/records; }; cat')");
    box.configure("setup = ['touch -d 2001-01-01 f']\n");
    SECTION("after a launch that failed") {
        box.sh("printf '#!/no/where\\n' >../bin/bad; chmod +x ../bin/bad; ! roost new --agent bad task");
    }
    SECTION("after a stop") {
        box.ok({"new", "--name", "a", "--agent", "sleep", "99"});
        box.ok({"stop", "a", "--force", "--worktree", "keep", "--delete"});
    }
    box.ok({"daemon", "stop"});
    CHECK(read_file(box.home / "records") == "1\n1\n"); // at its start and at its end
    CHECK(list_dir(state_dir() / "agents").empty());
}

TEST_CASE("a start that cannot work says why and leaves nothing", "[lifecycle][carrier]") {
    const Sandbox box;
    box.make_repository();
    box.start_tmux();
    const auto refused = [&](const std::string& command) {
        const Outcome outcome = run({.argv = {"bash", "-c", command}});
        CHECK(outcome.status == 1);
        CHECK(box.sh("git worktree list | wc -l; git branch --list 'roost/*'") == "1");
        CHECK(list_dir(state_dir() / "agents").empty());
        CHECK_FALSE(box.tmux({"list-sessions"}).contains("roost/"));
        return outcome.err;
    };
    CHECK_THAT(refused("roost new --agent no-such-agent task"), has("no-such-agent"));
    CHECK_THAT(refused("printf '#!/no/where\\n' >../bin/bad; chmod +x ../bin/bad; roost new --agent bad task"),
               has("cannot run"));
    CHECK_THAT(refused("mkdir ../few; ln -s $(which roost git toy) ../few; PATH=$PWD/../few roost new task"),
               has("no tmux on PATH"));
    CHECK_THAT(
        refused(
            "printf '#!/bin/sh\\necho tmux 3.2a' >../few/tmux; chmod +x ../few/tmux; PATH=$PWD/../few roost new task"),
        has("3.3 or later"));
    CHECK_THAT(refused("roost status nobody"), has("no agent is called nobody"));
    box.tmux({"set-option", "-gw", "window-size", "manual"});
    CHECK_THAT(refused("roost new task"), has("window-size"));
    box.configure("agnet = 'toy'\n");
    CHECK_THAT(refused("roost new task"), has("Did you mean agent?"));
}

TEST_CASE("a task file saved on Windows reads like a clean one", "[lifecycle]") {
    const Sandbox box;
    write_file("task", "\ufeffone\r\n\r\ntwo\r\n");
    CHECK(box.status(box.ok({"new", "--file", "task"}))["task"] == "one\n\ntwo");
    CHECK_THAT(box.roost({"new", "--file", "-"}, "\r\n").err, has("the standard input is empty"));
    CHECK_THAT(box.roost({"new", "--file", "-"}, std::string("\xff\xfeo\0", 4)).err, has("is not UTF-8"));
    CHECK(box.json({"ls"}).size() == 1);
}

TEST_CASE("slips at the command line get a suggestion", "[lifecycle]") {
    const Sandbox box;
    box.start_idle("fix-login");
    box.start_idle("fix-logout");
    const Outcome verb = box.roost({"staus"});
    CHECK(verb.status == 64);
    CHECK_THAT(verb.err, has("Did you mean status?"));
    CHECK_THAT(box.roost({"ls", "--jsno"}).err, has("Did you mean --json?"));
    CHECK_THAT(box.roost({"status", "fix-lgoin"}).err, has("Did you mean fix-login?"));
    CHECK_THAT(box.roost({"status", "fix"}).err, has("fix-login, fix-logout"));
    CHECK(box.status("fix-logo")["id"] == "fix-logout");
    CHECK(box.roost({"new", "two", "words"}).status == 64);
    CHECK_THAT(box.roost({"new", "--name"}).err, has("--name needs a value"));
    CHECK(box.roost({"status", "../.."}).status == 1);
}

} // namespace roost::test
