#include <future>

#include "roost/util/paths.h"
#include "support/catch.h"
#include "support/sandbox.h"

using namespace roost;
using namespace roost::test;

namespace {

/// The turns that the toy has taken, one to a line.
Strings turns_of(const Sandbox& box, const std::string& id) {
    return split(read_file(box.home / "toy" / string_at(box.status(id), "conversation")), '\n');
}

void install(const Sandbox& box, const std::string& name, const std::string& script) {
    write_file(box.bin / name, "#!/bin/bash\n" + script + "\n");
    fs::permissions(box.bin / name, fs::perms::owner_all);
}

void type_at(const Sandbox& box, const std::string& id, const std::string& text) {
    box.tmux({"send-keys", "-t", "roost/" + id, "-l", text});
    wait_until("the typing", [&] { return box.tmux({"capture-pane", "-p", "-t", "roost/" + id}).contains(text); });
}

/// Parks when due, which shows that the daemon has since considered every agent that was idle before.
void await_parking_round(const Sandbox& box) {
    box.wait_for(box.ok({"new", "witness"}), "parked");
}

} // namespace

TEST_CASE("send delivers once and result is that turn's answer", "[turns][carrier]") {
    const Sandbox box;
    box.ok({"new", "--name", "a", "first"});
    const std::string hostile = "!x #(touch ran) $(touch ran); %end \"日本語\" " + std::string(20'000, 'y');
    box.ok({"send", "a", "run: sleep 0.3; echo slow"});
    box.ok({"send", "a", "second"});
    CHECK(box.ok({"result", "a"}) == "answer 3");
    box.tmux({"copy-mode", "-t", "roost/a"});
    REQUIRE(box.roost({"send", "a", "--file", "-"}, hostile + "\x1b[201~\x03\r\n").ok());
    CHECK(box.json({"result", "a"})["answer"] == "answer 4");
    CHECK(turns_of(box, "a").back() == hostile);
    // tmux shows its log only to a client.
    const Terminal person(box, {"roost", "attach", "a"});
    wait_until("the person", [&] { return box.status("a")["watched"] == true; });
    CHECK_FALSE(box.tmux({"show-messages"}).contains("yyyy"));
    CHECK(box.tmux({"list-buffers"}).empty());
    CHECK(box.roost({"send", "a", " \n"}).status == 64);
}

TEST_CASE("the result of several lines is the answer to the last", "[turns]") {
    const Sandbox box;
    box.start_idle("a");
    const Strings lines{"one", std::string(100'000, 'x'), "run: sleep 0.3; echo last"};
    REQUIRE(box.roost({"send", "a", "--file", "-"}, join(lines, "\n")).ok());
    CHECK(box.ok({"result", "a"}) == "last");
    CHECK((turns_of(box, "a") == Strings{"task of a", lines[0], lines[1], lines[2]}));
}

TEST_CASE("turns arrive once each while the daemon keeps dying", "[turns]") {
    const Sandbox box;
    box.start_idle("a");
    auto sending = std::async(std::launch::async, [&] { box.sh("for n in $(seq 12); do roost send a $n; done"); });
    for (int kills = 0; kills < 8 && sending.wait_for(25ms) != std::future_status::ready; ++kills) {
        box.kill_daemon();
    }
    sending.get();
    CHECK(box.ok({"result", "a"}) == "answer 13");
    CHECK(join(turns_of(box, "a"), " ") == "task of a 1 2 3 4 5 6 7 8 9 10 11 12");
}

TEST_CASE("output that ends without a newline is no draft", "[turns]") {
    const Sandbox box;
    install(box, "terse",
            R"(roost emit idle; while read -r line; do printf done; roost emit idle --text "[$line]"; done)");
    box.ok({"new", "--name", "a", "--agent", "terse"});
    for (const std::string turn : {"one", "two"}) {
        box.ok({"send", "a", turn});
        CHECK(box.ok({"result", "a"}) == "[" + turn + "]");
    }
}

TEST_CASE("a mistyped agent or a removed id gets its next step", "[turns]") {
    const Sandbox box;
    CHECK_THAT(box.roost({"new", "--agent", "cluade"}).err, has("Did you mean claude?"));
    box.start_idle("a");
    box.ok({"stop", "a", "--force", "--delete"});
    CHECK_THAT(box.roost({"status", "a"}).err, has("roost undo a"));
}

TEST_CASE("an answer after an interrupt holds no Esc", "[turns]") {
    const Sandbox box;
    box.wait_for(box.ok({"new", "--name", "a", "ask: Well?"}), "waiting");
    box.ok({"interrupt", "a"});
    box.ok({"answer", "a", "fine"});
    CHECK(box.json({"result", "a"})["answer"] == "fine");
}

TEST_CASE("turns sent together each arrive whole", "[turns]") {
    const Sandbox box;
    box.start_idle("a");
    box.sh("for n in 1 2 3 4 5; do roost send a \"turn $n\" & done; wait");
    CHECK(box.ok({"result", "a"}) == "answer 6");
    Strings turns = turns_of(box, "a");
    std::ranges::sort(turns);
    CHECK(turns == Strings{"task of a", "turn 1", "turn 2", "turn 3", "turn 4", "turn 5"});
}

TEST_CASE("send never types at a question or into a draft", "[turns]") {
    const Sandbox box;
    box.ok({"new", "--name", "a", "ask: Which port?"});
    const Outcome asked = box.roost({"result", "a"});
    CHECK(asked.status == 2);
    CHECK(asked.out == "Which port?\n");
    CHECK(box.roost({"send", "a", "80"}).status == 2);
    box.ok({"answer", "a", "port", "8080"});
    CHECK(box.ok({"result", "a"}) == "port 8080");
    CHECK_THAT(box.roost({"answer", "a", "y"}).err, has("not asking"));

    type_at(box, "a", "half a thou");
    CHECK(box.roost({"send", "a", "mine"}).status == 2);
    box.tmux({"send-keys", "-t", "roost/a", "Enter"});
    wait_until("the person's turn", [&] { return turns_of(box, "a").back() == "half a thou"; });
    CHECK(turns_of(box, "a").size() == 2);
}

TEST_CASE("send resumes a parked agent but not a stopped one", "[turns][carrier]") {
    const Sandbox box;
    box.start_idle("a");
    box.ok({"park", "a"});
    CHECK(box.ok({"result", "a"}) == "answer 1");
    box.ok({"send", "a", "again"});
    CHECK(box.ok({"result", "a"}) == "answer 2");
    box.ok({"send", "a", "run: sleep 60"});
    box.ok({"kill", "a"});
    CHECK(box.roost({"result", "a"}).status == 1);
    CHECK_THAT(box.roost({"send", "a", "more"}).err, has("roost resume a"));
}

TEST_CASE("a note for the next turn goes with exactly one", "[turns]") {
    const Sandbox box;
    box.start_idle("a");
    box.sh("cd ~/.local/state/roost/agents/a; jq '.next_turn_note = \"Note.\"' meta.json >new; mv new meta.json");
    box.ok({"send", "a", "one"});
    box.ok({"send", "a", "two"});
    box.ok({"result", "a"});
    CHECK(turns_of(box, "a") == Strings{"task of a", "Note. one", "two"});
}

TEST_CASE("the result of a command is its output and its failure", "[turns]") {
    const Sandbox box;
    CHECK(box.ok({"result", box.ok({"new", "--exec", "seq 3"})}) == "1\n2\n3");
    const Outcome failed = box.roost({"result", box.ok({"new", "--exec", "echo oops; exit 7"})});
    CHECK(failed.status == 1);
    CHECK(failed.out == "oops\n");
    CHECK_THAT(failed.err, has("status 7"));
}

TEST_CASE("wait returns for all or any or a state or the time limit", "[turns]") {
    const Sandbox box;
    box.start_idle("calm");
    box.ok({"new", "--name", "busy", "--exec", "echo up; sleep 60"});
    CHECK(box.ok({"wait", "busy", "calm", "--any"}) == "calm idle");
    CHECK(box.roost({"wait", "busy", "calm", "--timeout", "0.2"}).status == 3);
    CHECK(box.roost({"result", "busy", "--timeout", "0.2"}).status == 3);
    CHECK(box.ok({"wait", "busy", "--for", "working"}) == "busy working");
    box.ok({"interrupt", "busy"});
    CHECK(box.ok({"wait", "busy", "calm"}) == "busy failed\ncalm idle");
    CHECK(box.roost({"wait", "busy", "--for", "idle"}).status == 1);
}

TEST_CASE("an interrupt leaves nothing in the next turn", "[turns]") {
    const Sandbox box;
    box.ok({"new", "--name", "a", "run: until [ -e ~/go ]; do sleep 0.05; done"});
    box.wait_for("a", "working");
    box.ok({"interrupt", "a"});
    write_file(box.home / "go", "");
    box.wait_for("a", "idle");
    box.ok({"send", "a", "next"});
    box.ok({"result", "a"});
    CHECK(turns_of(box, "a").back() == "next");
}

TEST_CASE("a hook is silent and one from a nested program does not count", "[turns]") {
    const Sandbox box;
    box.configure("[agents.outer]\ncommand = ['outer']\n");
    const std::string say =
        R"(say() { "$ROOST_BIN" hook <<<"{\"hook_event_name\":\"$1\",\"session_id\":\"$2\",\"last_assistant_message\":\"$2\"}"; })";
    install(box, "inner", say + "\nsay SessionStart inner; say Stop inner; exit");
    install(box, "outer", say + "\nsay SessionStart outer; say UserPromptSubmit outer; inner; say Stop outer; read -r");
    box.ok({"new", "--name", "a", "--agent", "outer"});
    wait_until("the turn", [&] { return box.status("a")["summary"] == "outer"; });
    CHECK(box.status("a")["turns"] == 1);
    CHECK_FALSE(box.ok({"events", "a", "--json"}).contains("inner"));
    CHECK(box.sh("for id in a gone ../x ''; do for input in '' '[1' '{\"hook_event_name\":7}' "
                 "'{\"hook_event_name\":\"Stop\"}'; do "
                 "ROOST_ID=$id roost hook <<<\"$input\" 2>&1; done; done")
              .empty());
}

TEST_CASE("a question seen only on screen shows its choices and takes an answer", "[turns][carrier]") {
    const Sandbox box;
    install(box, "codex", "cd " + shell_quote((source_dir() / "tests/fixtures/screens").native()) + R"(
        stty -echo -icanon; cat codex-permission.txt; read -r key; echo "[$key]" >~/keys
        clear; cat codex-idle.txt; read -r)");
    box.ok({"new", "--name", "a", "--agent", "codex"});
    CHECK(box.wait_for("a", "waiting")["choices"][0] == "Yes, proceed (y)");
    CHECK(box.roost({"send", "a", "text"}).status == 2);
    CHECK(box.roost({"answer", "a", "perhaps"}).status == 64);
    box.ok({"answer", "a", "y"});
    box.wait_for("a", "idle");
    CHECK(read_file(box.home / "keys") == "[]\n");
}

TEST_CASE("idle agents park except those that would lose something", "[parking][carrier]") {
    const Sandbox box;
    const std::string other = "[agents.once]\ncommand = ['toy', 'new', '{conversation}', '{task}']\n";
    box.configure(other);
    for (const char* id : {"plain", "pinned", "watched", "draft"}) {
        box.start_idle(id);
    }
    box.start_idle("once", {"--agent", "once"});
    box.wait_for(box.ok({"new", "--name", "asking", "ask: Well?"}), "waiting");
    box.wait_for(box.ok({"new", "--name", "job", "run: sleep 60 >/dev/null 2>&1 &"}), "idle");
    box.ok({"pin", "pinned"});
    type_at(box, "draft", "half");
    const Terminal person(box, {"roost", "attach", "watched"});
    wait_until("the person", [&] { return box.status("watched")["watched"] == true; });

    box.configure("park_after = 1\n" + other);
    await_parking_round(box);
    box.wait_for("plain", "parked");
    CHECK(box.ok({"result", "plain"}) == "answer 1");
    for (const char* id : {"pinned", "watched", "draft", "once", "job"}) {
        CAPTURE(id);
        CHECK(box.status(id)["state"] == "idle");
    }
    CHECK(box.status("asking")["state"] == "waiting");
    box.tmux({"send-keys", "-t", "roost/draft", "C-u"});
    box.wait_for("draft", "parked");
}

TEST_CASE("over the memory limit the longest idle agent parks and no more than need be", "[parking]") {
    const Sandbox box;
    const std::string config =
        "park_after = 0\npark_memory = '100M'\n[agents.fat]\ncommand = ['fat']\nresume = ['fat']\n";
    install(box, "fat", R"(exec perl -e '$x = "x"; $x x= 40e6; system "roost emit idle"; <STDIN>')");
    box.configure(config);
    for (const char* id : {"oldest", "middle", "newest"}) {
        box.wait_for(box.ok({"new", "--name", id, "--agent", "fat"}), "idle");
    }
    box.wait_for("oldest", "parked");
    box.ok({"auto-park"});
    CHECK(box.status("middle")["state"] == "idle");
    CHECK(box.status("newest")["state"] == "idle");
}

TEST_CASE("a notice comes once and only for an agent that nobody watches", "[notices][carrier]") {
    const Sandbox box;
    box.configure("notify = ['tmux', 'desktop', 'terminal']\n");
    install(box, "notify-send", R"(echo "${!#}" >>~/notices)");
    const auto notices = [&] { return read_file_if_present(box.home / "notices").value_or(""); };
    box.start_idle("seen");
    wait_until("the first notice", [&] { return !notices().empty(); });
    const Terminal person(box, {"roost", "attach", "seen"});
    wait_until("the person", [&] { return box.status("seen")["watched"] == true; });
    person.tmux({"pipe-pane", "cat >" + shell_quote((box.home / "terminal").native())});
    box.ok({"send", "seen", "again"});
    box.ok({"result", "seen"});

    box.ok({"new", "--name", "away", "ask: 100% #(sure)?"});
    person.wait_for("roost: away is waiting: 100% #(sure)?");
    wait_until("the terminal's notice",
               [&] { return read_file(box.home / "terminal").contains("\x1b]9;roost: away is waiting"); });
    wait_until("the desktop's notice", [&] { return notices().contains("away"); });
    box.kill_daemon();
    box.ok({"answer", "away", "yes"});
    wait_until("the last notice", [&] { return notices().contains("away finished"); });
    CHECK(notices() ==
          "seen finished its turn: answer 1\naway is waiting: 100% #(sure)?\naway finished its turn: yes\n");
}

TEST_CASE("a fork gets the conversation and the files and leaves the original alone", "[turns]") {
    const Sandbox box;
    box.make_repository();
    box.start_idle("plain");
    CHECK_THAT(box.roost({"fork", "plain"}).err, has("no `fork` command"));
    box.configure(R"([agents.toy]
command = ["toy", "new", "{conversation}", "{task}"]
fork = ["sh", "-c", "cp ~/toy/$0 ~/toy/$1; exec toy resume $1", "{source}", "{conversation}"]
)");
    const fs::path tree = string_at(box.start_idle("a"), "worktree");
    box.sh("c . done committed; echo staged >>f; git add f; echo new >untracked; rm .gitignore", tree);
    const std::string before = box.sh("git status --short; git rev-parse HEAD", tree);
    REQUIRE(box.ok({"fork", "a", "go on"}) == "a-fork");
    CHECK(box.ok({"result", "a-fork"}) == "answer 2");
    CHECK(turns_of(box, "a").size() == 1);
    CHECK(box.sh("git status --short; git rev-parse HEAD", string_at(box.status("a-fork"), "worktree")) == before);
    CHECK(box.sh("git status --short; git rev-parse HEAD", tree) == before);

    append_file(box.home / ".config/roost/config.toml", "\nfork_moves = false\n");
    REQUIRE(box.ok({"fork", "a"}) == "a-fork-2");
    CHECK(box.status("a-fork-2")["worktree"] == tree.native());
}

TEST_CASE("the trust that roost wrote goes with the tree", "[turns]") {
    const Sandbox box;
    box.make_repository();
    box.configure("trust = true\n");
    install(box, "claude", "read -r");
    const std::string tree = string_at(box.status(box.ok({"new", "--name", "a", "--agent", "claude"})), "worktree");
    CHECK_THAT(read_file(box.home / ".claude.json"), has(tree));
    box.ok({"stop", "a", "--force"});
    CHECK_FALSE(read_file(box.home / ".claude.json").contains(tree));
}

TEST_CASE("doctor gives a fix for each finding and foretells a trust screen", "[doctor]") {
    const Sandbox box;
    box.make_repository();
    box.start_tmux();
    install(box, "gh", "exit 1");
    install(box, "claude", "echo '9.9.9 (Claude Code)'");
    const auto finding = [&](const std::string& check) {
        for (const Json& one : parse_json(box.roost({"doctor", "--json", "--dir", box.app}).out, "findings")) {
            CHECK(one["fix"].is_null() == (one["level"] == "ok"));
            if (one["check"] == check) {
                return string_at(one, "level") + ": " + string_at(one, "detail");
            }
        }
        return std::string();
    };
    CHECK(box.roost({"doctor"}).ok());
    CHECK_THAT(finding("plugin"), has("warning: not loaded"));
    CHECK_THAT(finding("gh"), has("note: not logged in"));
    CHECK_THAT(finding("agents"), !has("claude"));
    CHECK_THAT(finding("claude"), has("9.9.9; roost is tested with"));
    CHECK_THAT(finding("claude trust"), has("would wait"));
    write_file(box.home / ".claude.json", dump_json({{"projects", {{box.app, {{"hasTrustDialogAccepted", true}}}}}}));
    CHECK_THAT(finding("claude trust"), has("ok"));
    box.configure("park_aftr = 1\n");
    CHECK_THAT(finding("config"), has("problem: "));
    CHECK(box.roost({"doctor"}).status == 1);
}
