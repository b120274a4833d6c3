#include "roost/fleet/records.h"
#include "roost/store/conversation.h"
#include "roost/store/session_log.h"
#include "roost/store/status.h"
#include "roost/util/format.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {
namespace {

Json json_file(const fs::path& file) {
    return parse_json(read_file(file), file);
}

Json meta_of(const std::string& id) {
    return json_file(store::record_dir(id) / "meta.json");
}

std::string texts_of(const Json& messages) {
    Strings texts;
    for (const Json& message : messages) {
        texts.push_back(message["text"]);
    }
    return join(texts, "|");
}

/// Waits for the daemon's own work, without asking for it as `logs` would.
void wait_for_conversation(const fs::path& folder, const std::string& texts) {
    wait_until("the conversation " + texts, [&] {
        const Json messages =
            Json::parse(read_file_if_present(folder / "conversation.json").value_or(""), nullptr, false);
        return messages.is_array() && texts_of(messages) == texts;
    });
}

void take_turn(const Sandbox& sandbox, const std::string& id, const std::string& text) {
    sandbox.ok({"send", id, text});
    sandbox.ok({"result", id});
}

/// A finished claude agent, as far as its record goes.
void record_claude(const std::string& id, const fs::path& transcript) {
    store::save_record({.id = id, .task = "the task", .agent = "claude", .created = 1000});
    store::save_status(id, {.state = store::State::done, .since = 61000, .turns = 4, .transcript = transcript});
}

void say(const fs::path& transcript, Time time, const std::string& text) {
    const Json row{{"type", "user"}, {"timestamp", format_time(time)}, {"message", {{"content", text}}}};
    append_file(transcript, dump_json(row) + "\n");
}

TEST_CASE("A record tells an agent's history after its tree is gone", "[records][carrier]") {
    const Sandbox sandbox;
    sandbox.configure("log_level = 'debug'\nsetup = ['MY_TOKEN=hunter2 true']");
    sandbox.make_repository();
    const fs::path folder = store::record_dir("a");
    sandbox.ok({"new", "first", "--name", "a"});
    sandbox.wait_for("a", "idle");
    take_turn(sandbox, "a", "second");
    wait_for_conversation(folder, "first|answer 1|second|answer 2");
    CHECK(meta_of("a")["ended"].is_null());

    sandbox.ok({"stop", "a", "--force"});
    CHECK(meta_of("a")["turns"] == 2);
    CHECK(meta_of("a")["duration"] > 0);
    CHECK(meta_of("a")["input_tokens"].is_null());
    CHECK(sandbox.ok({"logs", "a"}).contains("  answer 2"));
    CHECK(read_file(folder / "session.log").contains("  sent: second\n"));
    CHECK(read_file(folder / "session.log").contains("  state stopped: "));
    CHECK(read_file(folder / "config-snapshot.toml").contains("MY_TOKEN=*** true"));
    CHECK(sandbox.sh("jq -r .state trace.jsonl", folder).contains("working\n"));
    CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
}

TEST_CASE("Resume works from any folder and after the tree was deleted", "[records][carrier]") {
    const Sandbox sandbox;
    sandbox.make_repository();
    const fs::path tree = sandbox.start_idle("a")["worktree"].get<std::string>();
    sandbox.sh("c . f kept", tree);
    sandbox.ok({"kill", "a"});
    REQUIRE(meta_of("a")["ended"].is_string());
    fs::rename(tree, sandbox.root / "deleted");

    sandbox.sh("roost resume a 'run: tail -n 1 f'", "/");
    CHECK(sandbox.ok({"result", "a"}) == "kept");
    CHECK(sandbox.sh("git branch --show-current", tree) == "roost/a");
    CHECK(meta_of("a")["ended"].is_null());
    CHECK(texts_of(sandbox.json({"logs", "a"})).ends_with("|answer 1|run: tail -n 1 f|kept"));
    CHECK_FALSE(path_taken(store::record_dir("a") / "trace.jsonl"));
}

// The fixture stands for records already on users' disks: never write it again with a later roost.
TEST_CASE("A record of format 1 opens whole", "[records]") {
    const Sandbox sandbox;
    sandbox.configure("retention_days = 0");
    const fs::path fixture = source_dir() / "tests/fixtures/records/format-1";
    fs::copy(fixture, make_private_dir(store::records_dir()), fs::copy_options::recursive);

    const Json stored = json_file(fixture / "greet/meta.json");
    const Json understood = parse_json(record_to_text(store::load_record("greet")), "the record");
    for (const Json& change : Json::diff(stored, understood)) {
        CHECK(change["op"] == "add");
    }
    const Json status = sandbox.status("greet");
    CHECK(status["state"] == "failed");
    CHECK(status["exit"] == 3);
    CHECK(status["branch"] == "roost/greet");
    CHECK(sandbox.json({"logs", "greet"}) == json_file(fixture / "greet/conversation.json"));
    CHECK(sandbox.ok({"logs", "greet"}).contains("\noutput\nchanged\n"));
    CHECK(sandbox.sh("roost events greet --json | jq -c 'del(.id)'") + "\n" ==
          read_file(fixture / "greet/events.jsonl"));
    CHECK(read_file(store::session_log_file("greet")) == read_file(fixture / "greet/session.log"));
    CHECK(sandbox.json({"checkpoints", "greet"}).size() == 4);
}

TEST_CASE("The closing figures come from the transcript", "[records]") {
    const Sandbox sandbox;
    record_claude("a", source_dir() / "tests/fixtures/transcripts/claude.jsonl");
    const std::string shown = sandbox.ok({"logs", "a"});
    CHECK(shown.contains("\n  Write mock.txt\n    File created"));
    CHECK_FALSE(shown.contains("the task"));
    CHECK(sandbox.ok({"logs", "a", "--full"}).contains(R"("content":"hello\n")"));
    const Json meta = meta_of("a");
    CHECK(meta["duration"] == 60);
    CHECK(meta["turns"] == 4);
    CHECK(meta["input_tokens"] == 40);
    CHECK(meta["tools"] == Json{{"Write", 1}});
    CHECK(meta["errors"] == 1);
    CHECK(meta["model"].is_null());
    CHECK(string_at(meta, "reported_model").starts_with("claude-"));
}

TEST_CASE("A conversation goes on through every transcript that the agent was in", "[records]") {
    const Sandbox sandbox;
    record_claude("a", sandbox.root / "one");
    CHECK(texts_of(sandbox.json({"logs", "a"})) == "the task");
    Time time = 2000;
    for (const char* name : {"one", "two", "three", "one"}) {
        const fs::path file = sandbox.root / name;
        store::append_event("a", {"conversation", "roost", name, {{"transcript", file}}, ++time});
        say(file, ++time, name);
    }
    CHECK(texts_of(sandbox.json({"logs", "a"})) == "one|two|three|one");
}

TEST_CASE("A refresh reads only what is new", "[records]") {
    const Sandbox sandbox;
    const fs::path transcript = sandbox.root / "transcript";
    record_claude("a", transcript);
    say(transcript, 2000, "old");
    say(transcript, 2001, std::string(5000, 'x'));
    fleet::refresh_record("a");
    // Were either file read or written from its start again, one of these changes would show.
    write_file(transcript, replace_all(read_file(transcript), "\"old\"", "\"bad\""));
    write_file(store::conversation_file("a"),
               replace_all(read_file(store::conversation_file("a")), "\"old\"", "\"own\""));
    say(transcript, 2002, "new");
    fleet::refresh_record("a");
    CHECK(texts_of(json_file(store::conversation_file("a"))) == "own|" + std::string(5000, 'x') + "|new");
}

TEST_CASE("A damaged conversation is mended even when its transcript is gone", "[records]") {
    const Sandbox sandbox;
    const fs::path transcript = sandbox.root / "transcript";
    record_claude("a", transcript);
    say(transcript, 2000, "one");
    say(transcript, 2001, "two");
    fleet::refresh_record("a");
    const fs::path file = store::conversation_file("a");
    SECTION("torn") {
        fs::resize_file(file, fs::file_size(file) - 20);
    }
    SECTION("deleted") {
        fs::remove(file);
    }
    SECTION("reformatted") {
        write_file(file, dump_json(json_file(file), true));
        fs::remove(transcript);
    }
    SECTION("a crash while adding") {
        write_file(file, replace_all(read_file(file), "\n]\n", ",\n{\"role\":\"user\",\"text\":\"thr"));
    }
    SECTION("no notes and no transcript") {
        write_file(store::progress_file("a"), "{");
        fs::remove(transcript);
    }
    say(transcript, 2002, "three");
    fleet::refresh_record("a");
    CHECK(texts_of(json_file(file)) == "one|two|three");
}

TEST_CASE("Logs can show only the last messages", "[records]") {
    const Sandbox sandbox;
    store::save_record({.id = "a", .task = "the task", .agent = "toy", .created = now()});
    for (const std::string& text : Strings{"early", std::string(200000, 'x'), "late"}) {
        store::append_event("a", {.name = "idle", .source = "emit", .text = text});
    }
    CHECK(texts_of(sandbox.json({"logs", "a", "--last", "1"})) == "late");
    CHECK(sandbox.json({"logs", "a", "--last", "3"}).at(0)["text"] == "early");
    CHECK(sandbox.json({"logs", "a", "--last", "9"}).size() == 4);
    CHECK(sandbox.json({"logs", "a", "--last", "0"}) == Json::array());
}

TEST_CASE("Logs shows a command's output and keeps escape sequences off the terminal", "[records]") {
    const Sandbox sandbox;
    sandbox.ok({"new", "--exec", "seq 2; until [ -e ~/go ]; do sleep 0.05; done; echo 3", "--name", "job"});
    wait_until("its output so far", [&] { return sandbox.ok({"logs", "job"}).ends_with("output\n1\n2"); });
    write_file(sandbox.home / "go", "");
    sandbox.wait_for("job", "done");
    CHECK(sandbox.ok({"logs", "job"}).ends_with("output\n1\n2\n3"));
    store::append_event("job", {.name = "idle", .source = "emit", .text = "a\x1b]0;title\ab"});
    CHECK_FALSE((sandbox.ok({"logs", "job"}) + sandbox.ok({"events"})).contains("\x1b"));
    CHECK_FALSE(read_file(store::session_log_file("job")).contains("\x1b"));
}

TEST_CASE("Logs is paged at a terminal", "[records]") {
    const Sandbox sandbox;
    store::save_record({.id = "a", .task = "the task", .agent = "toy", .created = now()});
    const Terminal terminal(sandbox, {"sh", "-c", "PAGER='sed s/^/paged:/' roost logs a; cat"});
    CHECK(terminal.wait_for("the task").contains("paged:  the task"));
    CHECK(sandbox.sh("PAGER=false roost logs a").ends_with("the task"));
}

TEST_CASE("Events merges the logs in time order around any damage", "[records]") {
    const Sandbox sandbox;
    for (const auto& [id, time] : {std::pair{"b", 1000}, {"a", 2000}, {"c", 2500}, {"b", 3000}}) {
        store::save_record({.id = id});
        store::append_event(id, {.name = "note", .source = "emit", .text = std::to_string(time), .time = time});
        append_file(store::record_dir(id) / "events.jsonl", R"({"event":"to)");
    }
    write_file(store::record_dir("c") / "meta.json", "{");
    CHECK(sandbox.sh("roost events --json | jq -j '.id + .text'") == "b1000a2000c2500b3000");
    CHECK(sandbox.sh("TZ=UTC roost events a a") == "1970-01-01 00:00:02  a  emit   note      2000");
    CHECK(sandbox.roost({"events", "nobody"}).status != 0);
}

TEST_CASE("Following events picks up new agents and ends with its reader", "[records]") {
    const Sandbox sandbox;
    const std::string seen = sandbox.sh(R"(
        roost events --follow --json | { touch following; grep -m 1 deployed; } >seen &
        until [ -e following ]; do sleep 0.05; done
        roost new task --name late >/dev/null
        roost emit deployed --id late --text v2
        wait; cat seen)",
                                        sandbox.home);
    CHECK(parse_json(seen, "the event")["id"] == "late");
    CHECK(parse_json(seen, "the event")["text"] == "v2");
}

TEST_CASE("The mirror follows a record unseen by git and outlives it", "[records]") {
    const Sandbox sandbox;
    sandbox.configure("mirror = true");
    sandbox.make_repository();
    sandbox.sh("git rm -q .gitignore; git commit -qm 'Ignore nothing'");
    const fs::path copy = sandbox.app / ".roost/sessions/a";
    sandbox.ok({"new", "first", "--name", "a"});
    wait_for_conversation(copy, "first|answer 1");
    take_turn(sandbox, "a", "second");
    wait_for_conversation(copy, "first|answer 1|second|answer 2");
    CHECK(sandbox.sh("git status --porcelain --untracked-files=all").empty());

    sandbox.ok({"stop", "a", "--force", "--delete", "--branch", "delete"});
    CHECK(json_file(copy / "meta.json")["turns"] == 2);
    sandbox.ok({"new", "again", "--name", "a"});
    wait_for_conversation(copy, "again|answer 1");
    CHECK(sandbox.sh("jq -r .task .roost/sessions/a@*/meta.json") == "first");
}

TEST_CASE("The mirror follows no link out of the repository", "[records]") {
    const Sandbox sandbox;
    sandbox.make_repository();
    sandbox.sh("mkdir .roost ../public; ln -s ../../public .roost/sessions");
    const store::Record record{.id = "a", .project = sandbox.app};
    store::save_record(record);
    CHECK_THROWS(fleet::mirror_record(record));
    CHECK(fs::is_empty(sandbox.root / "public"));
}

TEST_CASE("Old records expire unless a tree or unlanded work remains", "[records]") {
    const Sandbox sandbox;
    sandbox.make_repository();
    for (const std::string id : {"landed", "unlanded", "untouched", "tree", "moved", "pinned", "young"}) {
        const std::string tree = sandbox.start_idle(id)["worktree"];
        sandbox.sh(id.ends_with("landed") ? formatted("c . {0} {0}", id) : "true", tree);
        sandbox.ok({"stop", id, "--force", "--worktree", id == "tree" || id == "moved" ? "keep" : "delete"});
        sandbox.sh(id == "moved" ? "git worktree move " + shell_quote(tree) + " ../elsewhere" : "true");
        store::update_record(id, [&](store::Record& record) {
            record.ended -= Duration(24h * (id == "young" ? 29 : 31)).count();
            record.pinned = id == "pinned";
        });
    }
    sandbox.sh("git merge -q --squash roost/landed; git commit -qm Land");
    sandbox.configure("retention_days = 0");
    fleet::expire_records(terminal_console());
    REQUIRE(store::record_ids().size() == 7);

    sandbox.configure("");
    sandbox.ok({"daemon", "stop"});
    sandbox.ok({"ls"});
    wait_until("two records have expired", [] { return store::record_ids().size() <= 5; });
    CHECK(store::record_ids() == Strings{"moved", "pinned", "tree", "unlanded", "young"});
    CHECK_FALSE(sandbox.sh("git branch --list roost/landed").empty());
    sandbox.ok({"undo", "landed"});
    fleet::expire_records(terminal_console());
    CHECK(sandbox.ok({"logs", "landed"}).contains("answer 1"));
}

} // namespace
} // namespace roost::test
