#include <algorithm>
#include <csignal>
#include <unistd.h>

#include "roost/git/repository.h"
#include "roost/util/platform.h"
#include "support/catch.h"
#include "support/github.h"
#include "support/ssh_host.h"

using namespace roost;
using namespace roost::test;

namespace {

/// A repository, and the tmux server that its agents will be on.
struct Project : Sandbox {
    Project() {
        make_repository();
        start_tmux();
    }

    void script(const std::string& name, const std::string& body) const {
        write_file(bin / name, "#!/bin/bash\n" + body + "\n");
        fs::permissions(bin / name, fs::perms::owner_all);
    }

    std::string start(const std::string& name, const std::string& task, const std::string& state = "idle") const {
        ok({"new", "--name", name, task});
        return wait_for(name, state)["dir"];
    }
};

void wait_until_gone(const Terminal& terminal, const std::string& text) {
    wait_until(text + " to leave the screen", [&] { return !terminal.screen().contains(text); });
}

} // namespace

TEST_CASE("The dashboard starts an agent from a pasted task and shows its pane", "[dashboard][carrier]") {
    const Project box;
    const Terminal terminal(box, {"roost"});
    terminal.wait_for("No agents yet");
    terminal.press({"n"});
    terminal.paste("paint it\nsecond 日本語 line");
    terminal.wait_for("second 日本語 line");
    terminal.press({"Enter"});
    terminal.wait_for("Ready for review");
    CHECK(box.json({"ls"}).at(0)["task"] == "paint it\nsecond 日本語 line");

    terminal.press({"r"});
    terminal.type(R"(run: printf '\033[38;2;255;0;0m%s\033[0m\033]0;stolen\a' $((6 * 7))red)");
    terminal.press({"Enter"});
    terminal.wait_for("│ 42red");
    CHECK_THAT(terminal.screen(true), has("\x1b[38;5;196m42red"));
    CHECK_THAT(terminal.tmux({"display", "-p", "#{pane_title}"}), !has("stolen"));
}

TEST_CASE("The dashboard answers and parks and resumes and pins and kills", "[dashboard][carrier]") {
    const Project box;
    box.start("asker", "ask: Which port?", "waiting");
    const Terminal terminal(box, {"roost"});
    terminal.wait_for("┃ Which port?");
    terminal.press({"a", "8", "0", "Enter"});
    CHECK(box.wait_for("asker", "idle")["summary"] == "80");
    terminal.wait_for("Ready for review");
    terminal.press({"p"});
    terminal.wait_for("❯ ask: Which port?");
    terminal.press({"p"});
    terminal.wait_for("Ready for review");
    terminal.press({"*"});
    terminal.wait_for("Pinned");
    terminal.press({"x", "Enter"});
    terminal.wait_for("Kill asker?");
    CHECK(box.status("asker")["state"] == "idle");
    terminal.press({"y"});
    terminal.wait_for("Killed asker");
    CHECK(box.status("asker")["state"] == "stopped");
}

TEST_CASE("The dashboard picks a choice and interrupts a turn", "[dashboard]") {
    const Project box;
    box.script("menu", R"sh(roost emit working; printf 'Which?\n❯ 1. Left\n  2. Right\n'
        read -r; clear; roost emit working --text picked
        read -rsd $'\e'; roost emit idle --text halted; read -r)sh");
    box.configure("[agents.menu]\ncommand = ['menu']\nscreen.waiting = '❯ 1'");
    box.ok({"new", "--agent", "menu", "--name", "chooser"});
    const Terminal terminal(box, {"roost"});
    terminal.wait_for("┃ 2 Right");
    terminal.press({"1"});
    terminal.wait_for("Answered chooser");
    terminal.wait_for("Working 1");
    terminal.press({"i"});
    terminal.wait_for("Interrupted chooser");
    CHECK(box.wait_for("chooser", "idle")["summary"] == "halted");
}

TEST_CASE("The dashboard parks the idle agents and clears the finished", "[dashboard]") {
    const Project box;
    box.start_idle("resting");
    box.start("over", "exit: 0", "done");
    const Terminal terminal(box, {"roost"});
    terminal.press({"P"});
    box.wait_for("resting", "parked");
    terminal.press({"c"});
    terminal.wait_for("y clear 1 agent");
    terminal.press({"y"});
    terminal.wait_for("Removed over");
    CHECK(box.json({"ls"}).at(0)["id"] == "resting");
}

TEST_CASE("The dashboard shows the diff and rewinds and lands", "[dashboard]") {
    const Project box;
    box.script("viewer", "grep -c second | sed 's/$/ in the viewer/'; exit 1");
    box.configure("diff = \"viewer\"");
    const fs::path tree = box.start("edit", "run: echo first >>f; git commit -qam first");
    box.ok({"send", "edit", "run: echo second >extra"});
    box.ok({"result", "edit"});
    const Terminal terminal(box, {"roost"}, 160, 40);
    terminal.press({"d"});
    CHECK_THAT(terminal.wait_for("+second"), has("21 +first"));
    terminal.press({"D"});
    CHECK_THAT(terminal.wait_for("Press Enter to go back"), has("1 in the viewer"));
    terminal.press({"Enter"});
    terminal.wait_for("+second");

    terminal.press({"R"});
    terminal.wait_for("the start");
    terminal.press({"K", "R"});
    terminal.wait_for("Rewind edit to checkpoint 1?");
    terminal.press({"y"});
    terminal.wait_for("Rewound edit");
    CHECK_FALSE(fs::exists(tree / "extra"));

    terminal.press({"L"});
    terminal.wait_for("y rebase, check and land");
    terminal.press({"y"});
    terminal.wait_for("✓ edit landed");
    CHECK(box.sh("git log -1 --format=%s main") == "first");
}

TEST_CASE("The dashboard sweeps only what its plan showed and undoes it", "[dashboard]") {
    const Project box;
    const fs::path shown = box.start("shown", "run: echo 1 >a; git add a; git commit -qm a");
    const fs::path later = box.start("later", "run: echo 2 >b; git add b; git commit -qm b");
    box.sh("git merge -q roost/shown");
    const Terminal terminal(box, {"roost"});
    terminal.press({"s"});
    CHECK_THAT(terminal.wait_for("y sweep 1 agent"), has("remove tree") && has("landed"));
    box.sh("git merge -q --no-edit roost/later");
    terminal.press({"y"});
    terminal.wait_for("u undoes it");
    CHECK_FALSE(fs::exists(shown));
    CHECK(fs::exists(later));
    terminal.press({"u"});
    terminal.wait_for("brought back shown");
    CHECK(fs::exists(shown / "a"));
}

TEST_CASE("A removal goes on to its end when the dashboard is killed", "[dashboard]") {
    const Project box;
    const fs::path tree = box.start("doomed", "hello");
    const Terminal terminal(box, {"roost"});
    terminal.press({"X"});
    terminal.wait_for("y stop");
    {
        const FileLock busy = git::lock_repository(box.app / ".git");
        terminal.press({"y"});
        terminal.wait_for("stopping doomed");
        kill(std::stoi(terminal.tmux({"display", "-p", "#{pane_pid}"})), SIGKILL);
    }
    // The orphaned verb is the sandbox's child now.
    wait_until("the verb to end", [&] {
        return std::ranges::none_of(platform::all_processes(),
                                    [](const platform::ProcessInfo& process) {
                                        return process.parent == getpid() &&
                                               std::ranges::contains(platform::process_arguments(process.pid),
                                                                     "doomed");
                                    }) &&
               !fs::exists(tree);
    });
    CHECK(box.status("doomed")["state"] == "stopped");
}

TEST_CASE("A confirmation for an agent that has gone does not hit one with a longer name", "[dashboard]") {
    const Project box;
    box.start_idle("fix-more");
    box.start_idle("fix");
    const Terminal terminal(box, {"roost"});
    terminal.press({"x"});
    terminal.wait_for("Kill fix?");
    box.ok({"stop", "fix", "--force", "--delete"});
    terminal.wait_for("1 idle");
    terminal.wait_for("Ready for review 1");
    wait_until_gone(terminal, "stopped");
    terminal.press({"y"});
    terminal.wait_for("fix was removed meanwhile");
    CHECK(box.status("fix-more")["state"] == "idle");
}

TEST_CASE("A start that fails says why and keeps the task", "[dashboard]") {
    const Project box;
    box.configure("agent = \"no-such-program\"");
    const Terminal terminal(box, {"roost"});
    terminal.type("ncarefully worded");
    terminal.press({"Enter"});
    CHECK_THAT(terminal.wait_for("Your text is kept"), has("no-such-program"));
    terminal.press({"n", "q", "Escape", "n"});
    terminal.wait_for("❯ carefully worded");
}

TEST_CASE("The dashboard filters and follows the mouse and opens a request", "[dashboard]") {
    const Project box;
    GitHub github(box);
    github.set(12, "roost/alpha");
    box.start_idle("alpha");
    box.start_idle("beta");
    box.script("browser", "echo \"$1\" >\"$HOME/opened\"");
    const Terminal terminal(box, {"env", "BROWSER=browser", "roost"}, 300, 30);
    terminal.wait_for("─ ○ beta");
    terminal.type("\x1b[<0;20;5M");
    terminal.wait_for("─ ○ alpha");
    terminal.type("\x1b[<64;20;5M");
    terminal.wait_for("─ ○ beta");
    terminal.type("/#12");
    wait_until_gone(terminal, "beta");
    terminal.wait_for("─ ○ alpha");
    terminal.press({"Enter", "o"});
    wait_until("the browser",
               [&] { return read_file_if_present(box.home / "opened") == "http://github.localhost/me/app/pull/12\n"; });
    terminal.press({"Escape"});
    terminal.wait_for("beta");
}

TEST_CASE("The dashboard acts on the agent of another host and not on its namesake here", "[dashboard]") {
    const Project box;
    SshHost big(box, "big");
    box.configure(big.table());
    box.start_idle("same");
    big.sh("roost new --name same 'ask: From afar?'");
    const Terminal terminal(box, {"roost"});
    terminal.wait_for("big:same");
    terminal.wait_for("Needs input");
    terminal.press({"w", "a"});
    terminal.type("--near");
    terminal.press({"Enter"});
    terminal.wait_for("● --near");
    CHECK(box.status("same")["summary"] == "answer 1");
    terminal.press({"Enter"});
    wait_until("it to be watched there",
               [&] { return big.sh("roost status same --json | grep -c 'watched.:true' || :") == "1"; });
    terminal.press({"C-b", "d"});
    terminal.wait_for("Agents by need");
    big.stop();
    terminal.wait_for("no link to big");
}

TEST_CASE("The task prompt keeps lines that were typed before it started", "[dashboard]") {
    const Project box;
    const Terminal terminal(box, {"bash", "-c", "until [ -e ~/go ]; do sleep 0.05; done; roost key new '' ''"});
    terminal.paste("early\nbird");
    terminal.wait_for("bird");
    write_file(box.home / "go", "");
    terminal.wait_for("❯ early");
    terminal.press({"s", "Enter"});
    wait_until("it to end", [&] { return terminal.tmux({"display", "-p", "#{pane_dead}"}) == "1"; });
    CHECK(box.json({"ls"}).at(0)["task"] == "early\nbirds");
}

TEST_CASE("The dashboard reconnects and its pane is live again after the daemon is killed", "[dashboard][carrier]") {
    const Project box;
    const std::string pane = box.start_idle("steady")["pane"];
    const Terminal terminal(box, {"roost"});
    terminal.wait_for("steady");
    box.kill_daemon();
    box.start_idle("newcomer");
    terminal.wait_for("newcomer");
    box.tmux({"send-keys", "-t", pane, "only on its screen"});
    terminal.wait_for("only on its screen");
}

TEST_CASE("The dashboard reads in ASCII without colour from 40 by 10 up", "[dashboard]") {
    const Project box;
    box.start("wide", "ask: 日本語 ok?", "waiting");
    const Terminal terminal(box, {"env", "LC_ALL=C", "NO_COLOR=1", "roost"}, 40, 10);
    const std::string screen = terminal.wait_for("? wide");
    CHECK(std::ranges::all_of(screen, [](unsigned char byte) { return byte < 0x80; }));
    CHECK_THAT(terminal.screen(true), has("7m") && !has("[33m") && !has("[38;"));
    terminal.tmux({"resize-window", "-x", "100", "-y", "30"});
    terminal.wait_for("conversation");
}

TEST_CASE("The dashboard restores the terminal on any exit", "[dashboard]") {
    const Project box;
    const int signal = GENERATE(0, SIGTERM, SIGSEGV);
    const Terminal terminal(box, {"bash", "-c", R"sh(ulimit -c 0; modes=$(stty -g); bash -c 'echo $$ >~/pid; exec roost'
        [ "$modes" = "$(stty -g)" ] && echo same modes; read -r)sh"});
    terminal.wait_for("No agents yet");
    if (signal == 0) {
        terminal.press({"q"});
    } else {
        kill(std::stoi(read_file(box.home / "pid")), signal);
    }
    terminal.wait_for("same modes");
    CHECK(terminal.tmux({"display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}"}) == "001");
}

TEST_CASE("Outside tmux the dashboard attaches and comes back after a detach", "[dashboard][carrier]") {
    const Project box;
    box.start("visit", "hello");
    const Terminal terminal(box, {"roost"});
    terminal.press({"Enter"});
    wait_until("the agent to be watched", [&] { return box.status("visit")["watched"] == true; });
    terminal.press({"C-b", "d"});
    terminal.wait_for("Ready for review");
}

TEST_CASE("In a popup the dashboard uses the login environment and closes after attaching", "[dashboard][carrier]") {
    const Project box;
    box.script("login-shell", "export FROM_LOGIN=yes-indeed; exec bash -c \"${!#}\"");
    const Terminal terminal(box, {"tmux", "attach", "-t", "home"});
    const std::string client = terminal.tmux({"display", "-p", "#{pane_tty}"});
    terminal.wait_for("[home]");
    terminal.press({"C-b", ":"});
    terminal.type("popup -E -B -w 100% -h 90% -d " + box.app.string() +
                  " 'SHELL=login-shell roost dashboard --popup --client " + client + "'");
    terminal.press({"Enter"});
    terminal.wait_for("No agents yet");
    terminal.type("nrun: echo $FROM_LOGIN");
    terminal.press({"Enter"});
    terminal.wait_for("yes-indeed");
    terminal.press({"Enter"});
    wait_until_gone(terminal, "Agents by need");
    wait_until("the agent to be watched", [&] { return box.json({"ls"}).at(0)["watched"] == true; });
}

TEST_CASE("A task can be written in the editor of the user", "[dashboard]") {
    const Project box;
    box.script("my-editor", R"sh(printf '%s and more\r\nof it\r\n' "$(cat "$2")" >"$2")sh");
    const Terminal terminal(box, {"env", "EDITOR=my-editor --wait", "roost"});
    terminal.type("nbegun");
    terminal.press({"C-g"});
    terminal.wait_for("begun and more");
    terminal.press({"Enter"});
    terminal.wait_for("✓ Started");
    CHECK(box.json({"ls"}).at(0)["task"] == "begun and more\nof it");
}

TEST_CASE("Without a terminal the dashboard says what to use", "[dashboard]") {
    const Sandbox box;
    const Outcome outcome = box.roost({"dashboard"});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has("needs a terminal") && has("roost ls"));
}
