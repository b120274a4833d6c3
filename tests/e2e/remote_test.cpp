#include <future>

#include "roost/fleet/remote.h"
#include "roost/remote/wire.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"
#include "support/catch.h"
#include "support/random_text.h"
#include "support/ssh_host.h"

using namespace roost;
using namespace roost::test;

namespace {

struct Fleet : Sandbox {
    SshHost big;

    explicit Fleet(const std::string& shell = "sh") : big(*this, "big", shell) { configure(big.table()); }

    /// Its row in the local `ls`, or null.
    Json row(const std::string& id) const {
        for (const Json& agent : parse_json(ok({"--host", "local", "ls", "--json"}), "ls")) {
            if (agent["id"] == id) {
                return agent;
            }
        }
        return {};
    }

    Json wait_for_row(const std::string& id, const std::string& state, bool stale = false) const {
        Json last;
        try {
            wait_until(id + " to be listed as " + state,
                       [&] { return (last = row(id))["state"] == state && last["stale_since"].is_null() != stale; });
        } catch (const Error& error) {
            throw Error(error.what() + ("; its row: " + dump_json(last)) + "\n" + read_file(run_dir() / "daemon.log"));
        }
        return last;
    }

    void start_there(const std::string& name) const {
        ok({"--host", "big", "new", "--name", name, "hello"});
        wait_for_row("big:" + name, "idle");
    }

    /// Makes each start on the host wait in a hook until the file `go` is in its home.
    void hold_starts() const {
        big.sh(R"(d=.config/roost/hooks/session_start; mkdir -p $d
                  printf '#!/bin/sh\necho x >>~/starts\nuntil [ -e ~/go ]; do sleep 0.05; done\n' >$d/sync-hold
                  chmod +x $d/sync-hold)");
    }

    std::future<Outcome> in_background(const Strings& args) const {
        return std::async(std::launch::async, [=, this] { return roost(args); });
    }

    void wait_for_file(const std::string& name) const {
        wait_until(name + " on the host", [&] { return path_taken(big.home / name); });
    }
};

/// A host whose `ssh` key is this script.
void configure_script(const Sandbox& box, const std::string& script) {
    write_file(box.root / "odd", script);
    box.configure("[hosts.odd]\nssh = [\"sh\", \"" + (box.root / "odd").native() + "\"]\n");
}

std::string say(const Json& frame) {
    return "printf %s " + shell_quote(remote::encode_frame(frame)) + "\n";
}

std::string greet() {
    return say({{"protocol", remote::protocol}, {"version", "1"}}) + "read -r request\n";
}

} // namespace

TEST_CASE("Arguments reach a host unchanged under any login shell with a chatty start-up file", "[remote]") {
    const std::string shell = GENERATE("sh", "bash", "zsh", "fish", "tcsh");
    CAPTURE(shell);
    const Fleet box(shell);
    box.big.sh(R"sh(mkdir -p .config/fish "my bin"; ln -s "$(command -v roost)" "my bin/roost"
                  for f in .bashrc .zshenv .tcshrc .config/fish/config.fish; do
                      printf 'echo welcome\nprintf "no newline"\nsh -c "echo noise >&2"\n' >$f
                  done)sh");
    box.configure(box.big.table() + "roost = \"~/my bin/roost\"\n");
    std::mt19937 random(7);
    Strings extra{"", "$HOME `id` *", "!!", "a\nb", "\\", "'"};
    while (extra.size() < 60) {
        if (std::string text = hostile_text(random); is_utf8(text)) {
            extra.push_back(text);
        }
    }
    Strings args{"--host", "big", "new", "--name", "odd", "it's $HOME", "--"};
    append(args, extra);
    const Outcome started = box.roost(args);
    CHECK(started.out == "odd\n");
    CHECK_THAT(started.err, !has("noise") && !has("welcome"));
    box.wait_for_row("big:odd", "idle");
    const Strings received = split(read_file(box.big.home / ".local/state/roost/agents/odd/toy-args"), '\0');
    CHECK(std::ranges::search(received, extra).size() == extra.size());
    CHECK(std::ranges::contains(received, "it's $HOME"));
}

TEST_CASE("A verb on a host has its output and exit code and one shared connection", "[remote]") {
    const Fleet box;
    box.start_there("one");
    const Outcome missing = box.roost({"--host=big", "status", "nobody"});
    CHECK(missing.status == 1);
    CHECK(missing.out.empty());
    CHECK_THAT(missing.err, has("no agent is called nobody"));
    CHECK(box.roost({"--host", "big", "ls", "--nonsense"}).status == 64);
    CHECK(box.ok({"--host", "big", "ls", "--json"}) == box.big.sh("roost ls --json"));
    CHECK(box.big.logins() == 1);
    CHECK_THAT(box.roost({"--host", "bog", "ls"}).err, has("Did you mean big"));
    CHECK(box.roost({"--host"}).status == 64);
}

TEST_CASE("A host gets our input and folder but not our environment", "[remote]") {
    const Fleet box;
    box.big.sh("mkdir -p src/app; echo 'export FROM_PROFILE=yes' >>.profile");
    box.sh(R"sh(mkdir -p src/app; cd src/app; echo 'run: echo $PWD $SECRET $FROM_PROFILE >~/seen' >task
              SECRET=1 roost --host big new --name filed --file task
              printf 'two\nlines' | roost --host big new --name piped --file -
              test "$(echo kept | { roost --host big ls >/dev/null; cat; })" = kept)sh");
    box.wait_for_row("big:filed", "idle");
    CHECK(box.big.sh("cat seen") == (box.big.home / "src/app").native() + " yes");
    CHECK(box.wait_for_row("big:piped", "idle")["task"] == "two\nlines");
}

TEST_CASE("HOST:ID and the host key send a verb to the host", "[remote]") {
    const Fleet box;
    box.start_there("same");
    box.start_idle("same");
    const Json status = box.status("big:sa");
    CHECK(status["id"] == "big:same");
    CHECK(status["host"] == "big");
    box.ok({"pin", "big:same"});
    CHECK(box.status("big:same")["pinned"] == true);
    CHECK(box.status("same")["pinned"] == false);
    CHECK(box.roost({"events", "big:same", "same"}).status == 64);

    box.configure("host = \"big\"\n" + box.big.table());
    box.ok({"new", "--name", "by-default", "hello"});
    box.wait_for_row("big:by-default", "idle");
    box.ok({"emit", "waiting", "--id", "same", "--text", "here?"});
    box.wait_for_row("same", "waiting");
    box.ok({"--host", "big", "emit", "waiting", "--id", "same", "--text", "there?"});
    CHECK(box.status("big:same")["question"] == "there?");
    box.ok({"emit", "idle", "--id", "big:same", "--text", "big:same"});
    CHECK(box.ok({"result", "big:same"}) == "big:same");
    box.sh("ROOST_ID=same roost pin same");
    CHECK(box.status("local:same")["pinned"] == true);
    box.ok({"kill", "same"});
    box.wait_for_row("big:same", "stopped");
    CHECK(box.row("same")["state"] == "waiting");
}

TEST_CASE("A host's rows go stale when it is down and outlast the daemon and catch up", "[remote]") {
    Fleet box;
    box.start_there("one");
    box.start_there("two");
    box.big.sh("roost emit waiting --id one --text 'May I?'");
    CHECK(box.wait_for_row("big:one", "waiting")["question"] == "May I?");
    CHECK_THAT(box.ok({"statusline", "--plain"}), has("1"));

    box.big.stop();
    CHECK_THAT(box.wait_for_row("big:one", "waiting", true)["caveat"].get<std::string>(), has("cannot reach big"));
    CHECK_THAT(box.ok({"ls"}), has("stale"));
    CHECK_THAT(box.roost({"kill", "big:one"}).err, has("cannot reach big") && has("refused"));
    CHECK(box.status("big:one")["question"] == "May I?");
    const Json since = box.row("big:one")["stale_since"];
    box.kill_daemon();
    CHECK(box.row("big:one")["stale_since"] == since);

    box.big.sh("roost emit idle --id one; roost kill two; roost daemon stop; rm -r .local/state/roost/agents/two");
    box.big.start();
    box.wait_for_row("big:one", "idle");
    wait_until("the removed agent to go", [&] { return box.row("big:two").is_null(); });

    box.configure("");
    wait_until("the rows of a host that left the config to go", [&] { return box.row("big:one").is_null(); });
}

TEST_CASE("A host's stream carries only its own agents", "[remote]") {
    const Sandbox box;
    const SshHost small(box, "small");
    box.configure(small.table());
    const SshHost big(box, "big");
    box.configure(big.table());
    small.sh("roost new --name far hello");
    big.sh("roost new --name near hello");
    wait_until("big to list small", [&] { return big.sh("roost ls").contains("small:far"); });
    wait_until("us to list big", [&] { return box.ok({"ls"}).contains("big:near"); });
    CHECK(box.json({"ls"}).size() == 1);
}

TEST_CASE("A link that drops during new is made again and one agent starts", "[remote]") {
    const Fleet box;
    box.hold_starts();
    std::future<Outcome> starting = box.in_background({"--host", "big", "new", "only once"});
    box.wait_for_file("starts");
    box.big.cut();
    wait_until("a second login", [&] { return box.big.logins() > 1; });
    box.big.sh("touch go");
    const Outcome outcome = starting.get();
    CHECK(outcome.status == 0);
    CHECK(outcome.out == "only-once\n");
    CHECK_THAT(outcome.err, has("dropped"));
    CHECK(box.big.sh("cat starts; ls .local/state/roost/agents") == "x\nonly-once");
}

TEST_CASE("A start goes on to its end when the link is gone for good", "[remote]") {
    Fleet box;
    box.hold_starts();
    std::future<Outcome> starting = box.in_background({"--host", "big", "new", "only once"});
    box.wait_for_file("starts");
    box.big.stop();
    box.big.sh("touch go");
    const Outcome outcome = starting.get();
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has("goes on to its end") && has("roost --host big ls"));
    box.big.start();
    box.wait_for_row("big:only-once", "idle");
    CHECK(box.json({"ls"}).size() == 1);
}

TEST_CASE("A link that drops during sweep loses nothing and removes each tree once", "[remote]") {
    Fleet box;
    const bool for_good = GENERATE(false, true);
    box.big.sh(R"(git init -q app; cd app; git commit -q --allow-empty -m base; echo .env >>.git/info/exclude
                  for id in one two; do
                      roost new --name $id hello
                      (cd ~/.local/share/roost/worktrees/*/$id; echo x >$id; echo kept >.env; git add .; git commit -qm $id)
                      git merge -q --no-edit roost/$id
                  done
                  roost wait one two; d=~/.config/roost/hooks/tree_removed; mkdir -p $d
                  printf '#!/bin/sh\necho $2 >>~/removed\nuntil [ -e ~/go ]; do sleep 0.05; done\n' >$d/sync-hold
                  chmod +x $d/sync-hold)");
    std::future<Outcome> sweeping = box.in_background({"--host", "big", "sweep", "--force", "--json"});
    box.wait_for_file("removed");
    for_good ? box.big.stop() : box.big.cut();
    box.big.sh("touch go");
    const Outcome outcome = sweeping.get();
    CHECK(outcome.status == (for_good ? 1 : 0));
    CHECK((for_good || parse_json(outcome.out, "the outcome").size() == 2));
    wait_until("the sweep to end", [&] { return box.big.sh("sort removed; roost ls --json") == "one\ntwo\n[]"; });
    CHECK(box.big.sh("roost undo >&2; cat .local/share/roost/worktrees/*/*/.env") == "kept\nkept");
}

TEST_CASE("An agent needs the same approval on a host as here", "[remote]") {
    const Fleet box;
    box.start_there("far");
    box.start_idle("near");
    const auto as_agent = [&](const std::string& line) {
        return box.sh("ROOST_ID=near roost " + line + " >&2 && echo 0 || echo $?");
    };
    CHECK(as_agent("stop big:far --force") == "2");
    CHECK(box.status("big:far")["state"] == "idle");
    CHECK(as_agent("--host big sweep --dry-run") == "0");
    CHECK(as_agent("--host big new hello") == "0");
}

TEST_CASE("A host's question is asked at our terminal and a dropped link answers no", "[remote]") {
    const Fleet box;
    box.big.sh(R"(git init -q app; cd app; git commit -q --allow-empty -m base; roost new --name done hello
                  cd ~/.local/share/roost/worktrees/*/done; echo x >f; git add f; git commit -qm work
                  git -C ~/app merge -q roost/done)");
    box.wait_for_row("big:done", "idle");
    CHECK(box.roost({"--host", "big", "sweep"}).status == 2);

    const Terminal terminal(
        box,
        {"sh", "-c", "roost --host big sweep; echo first $?; read x; clear; roost --host big sweep; echo second $?"});
    terminal.wait_for("? [");
    box.big.cut();
    terminal.wait_for("first");
    CHECK(box.big.sh("ls .local/share/roost/worktrees/*/done") == "f");
    terminal.press({"Enter"});
    wait_until("the second question",
               [&] { return !terminal.screen().contains("first") && terminal.screen().contains("? ["); });
    terminal.type("y\n");
    terminal.wait_for("second 0");
    wait_until("the row to go", [&] { return box.row("big:done").is_null(); });
    box.ok({"--host", "big", "undo"});
    CHECK(box.big.sh("ls .local/share/roost/worktrees/*/done") == "f");
}

TEST_CASE("A turn goes to a host and wait covers several machines", "[remote]") {
    const Fleet box;
    box.start_there("far");
    box.start_idle("near");
    box.ok({"send", "big:far", "big:far"});
    CHECK(box.ok({"result", "big:far"}) == "answer 2");
    CHECK(box.big.sh("tail -n 1 toy/*") == "big:far");
    box.ok({"wait", "big:far", "near"});
    CHECK(box.roost({"wait", "big:far", "near", "--for", "waiting", "--timeout", "0.1"}).status == 3);
}

TEST_CASE("A host's patch arrives byte for byte down a pipe and in our viewer at a terminal", "[remote]") {
    const Fleet box;
    box.big.sh(R"(git init -q app; cd app; git commit -q --allow-empty -m base; roost new --name fix hello
                  cd ~/.local/share/roost/worktrees/*/fix; printf 'a\033[2J\377\r\n' >f; seq 100000 >long)");
    CHECK((box.ok({"diff", "big:fix"}) == box.big.sh("roost diff fix")));
    box.configure("diff = \"grep -F [2J\"\n" + box.big.table());
    const Terminal terminal(box, {"sh", "-c", "roost diff big:fix; echo status $?; read x"});
    CHECK_THAT(terminal.wait_for("status"), has("+a^[[2J") && has("status 0"));
}

TEST_CASE("Ctrl-C reaches a verb on a host", "[remote]") {
    const Fleet box;
    box.start_there("one");
    const Terminal terminal(box, {"bash", "-c", "trap : INT; roost events big:one --follow; echo status $?"});
    terminal.wait_for("idle");
    terminal.press({"C-c"});
    CHECK_THAT(terminal.wait_for("status"), has("status 130") && !has("dropped"));
}

TEST_CASE("attach shows a host's agent in one local window", "[remote][carrier]") {
    const Fleet box;
    box.start_there("one");
    box.start_tmux();
    const Terminal terminal(box, {"tmux", "attach", "-t", "home"});
    terminal.wait_for("[home]");
    terminal.type("roost attach big:on\n");
    terminal.wait_for("answer 1");
    terminal.type("ask: Shall I?\n");
    box.wait_for_row("big:one", "waiting");
    const std::string inside = "TMUX=" + box.tmux_socket().native() + ",1,0 ";
    box.sh(inside + "roost attach --waiting");
    CHECK(box.tmux({"list-windows", "-t", "home", "-F", "#{window_active}#{?window_active,#W,}"}) == "0\n1big:one");

    box.big.cut();
    terminal.wait_for("Connect to big:one again?");
    terminal.press({"Enter"});
    terminal.wait_for("Shall I?");
    CHECK_THAT(box.roost({"attach", "big:one"}).err, has("no terminal"));
}

TEST_CASE("A key in the window of a host's agent acts on that agent and not on the session's", "[remote][carrier]") {
    const Fleet box;
    box.start_there("far");
    const std::string pane = box.start_idle("near")["pane"];
    const std::string inside = "export TMUX=" + box.tmux_socket().native() + ",1,0; ";
    box.sh(inside + "TMUX_PANE=" + pane + " roost attach big:far");
    const std::string window = box.tmux({"list-panes", "-a", "-f", "#{==:#W,big:far}", "-F", "#{pane_id}"});
    box.sh(inside + "roost key kill nobody " + window);
    CAPTURE(window, box.tmux({"list-panes", "-a", "-F", "#{pane_id} #W #{session_windows} #{pane_start_command}"}));
    CHECK(box.status("near")["state"] == "idle");
    REQUIRE(box.status("big:far")["state"] == "stopped");
    box.wait_for_row("big:far", "stopped");
}

TEST_CASE("A question on a host shows in our widget and as a notice", "[remote][carrier]") {
    const Fleet box;
    box.start_there("far");
    box.start_tmux();
    box.tmux({"set", "-g", "status-left", "waiting=#{roost_waiting} ", ";", "set", "-g", "status-left-length", "30"});
    box.sh("TMUX=" + box.tmux_socket().native() + ",1,0 roost key loaded");
    const Terminal terminal(box, {"tmux", "attach", "-t", "home"});
    terminal.wait_for("waiting=0");
    box.big.sh("roost emit waiting --id far --text 'May #(I)?'");
    CHECK_THAT(terminal.wait_for("big:far"), has("May #(I)?"));
    terminal.wait_for("waiting=1");
}

TEST_CASE("attach opens a host's agent at the client that is named", "[remote]") {
    const Fleet box;
    box.start_there("far");
    box.start_tmux();
    box.tmux({"new-session", "-d", "-s", "other"});
    const Terminal first(box, {"tmux", "attach", "-t", "home"});
    first.wait_for("[home]");
    const Terminal second(box, {"tmux", "attach", "-t", "other"});
    second.wait_for("[other]");
    for (const std::string session : {"home", "other"}) {
        const std::string client = box.tmux({"list-clients", "-t", session, "-F", "#{client_name}"});
        box.sh("TMUX=" + box.tmux_socket().native() + ",1,0 roost attach big:far --client " + client);
        CHECK(box.tmux({"display-message", "-p", "-t", session + ":", "#W"}) == "big:far");
    }
}

TEST_CASE("new on a host can attach outside tmux", "[remote]") {
    const Fleet box;
    const Terminal terminal(box, {"sh", "-c", "roost --host big new --attach hello; echo status $?"});
    terminal.wait_for("answer 1");
    terminal.press({"C-b", "d"});
    terminal.wait_for("status 0");
}

TEST_CASE("A host that turns our key down fails without a prompt", "[remote]") {
    const Fleet box;
    write_file(box.big.root / "client.pub", "");
    const fleet::HostCheck check = fleet::check_hosts(config::load_settings()).at(0);
    CHECK_FALSE(check.ok);
    CHECK_THAT(check.detail, has("cannot reach big") && has("Permission denied"));
    CHECK_THAT(box.roost({"doctor"}).out, has("Permission denied"));
}

TEST_CASE("A missing or mismatched roost on a host is named", "[remote]") {
    const Fleet box;
    const auto checked = [] { return fleet::check_hosts(config::load_settings()).at(0); };
    CHECK(checked().ok);
    CHECK(checked().detail == box.ok({"--version"}));

    box.configure(box.big.table() + "roost = \"no-such-roost\"\n");
    CHECK_THAT(box.roost({"--host", "big", "ls"}).err, has("not installed on big") && has("[hosts.big]"));
    CHECK_FALSE(checked().ok);

    configure_script(box, say({{"protocol", 99}, {"version", "7.0"}}) + "cat >~/request");
    CHECK_THAT(box.roost({"--host", "odd", "new", "x"}).err, has("roost 7.0 on odd cannot talk to roost"));
    CHECK(read_file_if_present(box.home / "request").value_or("").empty());
}

TEST_CASE("A host that never answers does not hold up a local command", "[remote]") {
    const Sandbox box;
    configure_script(box, "touch ~/asked; exec cat 3>&1 >/dev/null");
    box.start_idle("here");
    wait_until("the daemon to try the host", [&] { return path_taken(box.home / "asked"); });
    CHECK(box.json({"ls"}).size() == 1);
}

TEST_CASE("What a host sends is bounded and made printable", "[remote]") {
    const Sandbox box;
    const std::string escape = "a\x1b]0;title\a\x1b[2Jb";
    const Json rows{
        {{"id", "ok"}, {"state", "idle"}, {"summary", escape}, {"task", std::string(50000, 'x')}, {"pane", "%0"}},
        {{"id", "../up"}, {"state", "idle"}},
        {{"id", "typed"}, {"state", 7}}};
    configure_script(box, greet() + say({{"agents", rows}}) + say({{"out", to_hex("")}}) +
                              say({{"exit", 3}, {"attach", "x; touch ran"}}) + "exec cat 3>&1 >/dev/null");
    wait_until("the row", [&] { return !box.json({"ls"}).empty(); });
    const Json listed = box.json({"ls"});
    REQUIRE(listed.size() == 1);
    CHECK(listed[0]["summary"] == "ab");
    CHECK(listed[0]["pane"].is_null());
    CHECK(listed[0]["task"].get<std::string>().size() <= 4000);
    const Outcome ended = box.roost({"--host", "odd", "ls"});
    CHECK(ended.status == 3);
    CHECK(ended.err.empty());

    configure_script(box, greet() + say({{"err", to_hex(escape)}}) + say({{"exit", 0}}));
    CHECK(box.roost({"--host", "odd", "ls"}).err == "ab");
    for (const char* flood : {"exec yes", "exec cat /dev/zero"}) {
        configure_script(box, flood);
        CHECK_THAT(box.roost({"--host", "odd", "ls"}).err, has("cannot talk to roost on odd") && has("more than"));
    }
}
