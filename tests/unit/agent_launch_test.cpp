#include "roost/agents/conversation.h"
#include "roost/agents/footprint.h"
#include "roost/agents/machine.h"
#include "roost/agents/trust.h"
#include "roost/agents/typing.h"
#include "roost/util/unicode.h"
#include "support/catch.h"
#include "support/random_text.h"
#include "support/sandbox.h"

using namespace roost;
using namespace roost::test;
using agents::Opening;

namespace {

store::Record saved(const Sandbox& box, const std::string& agent) {
    store::Record record{.id = "a", .agent = agent, .project = box.app, .dir = box.root / "tree"};
    record.tree = store::Tree{.path = record.dir, .token = "ours"};
    store::save_record(record);
    return record;
}

agents::Invocation prepare(const store::Record& record, const Opening& opening) {
    return agents::prepare_invocation(config::load_settings(), record, opening);
}

} // namespace

TEST_CASE("a task reaches each program as a prompt and never as a flag or a subcommand", "[agents]") {
    const Sandbox box;
    const auto last = [&](const std::string& agent, const std::string& task) {
        return prepare(saved(box, agent), {.conversation = "id", .prompt = task}).argv.back();
    };
    CHECK(last("claude", "update") == " update");
    CHECK(last("claude", "update\nthe docs") == "update\nthe docs");
    CHECK(last("claude", "!ls") == " !ls");
    CHECK(last("pi", "-x {dir}") == " -x {dir}");
    CHECK(last("opencode", "-x") == "--prompt=-x");
    CHECK(last("opencode", "") == "opencode");
    CHECK(last("codex", "") != "--");
    const std::string huge(200'000, 'x');
    CHECK(prepare(saved(box, "codex"), {.prompt = huge}).unsent_prompt == huge);
}

TEST_CASE("an adapter that extends another keeps its hooks before the task", "[agents]") {
    const Sandbox box;
    box.configure("[agents.mine]\ncommand = ['wrap', 'claude', '--', '{task}']\nextends = 'claude'\n");
    store::Record record = saved(box, "mine");
    record.model = "opus";
    record.args = {"--verbose"};
    const Strings argv = prepare(record, {.prompt = "do it"}).argv;
    REQUIRE(argv.size() == 9);
    CHECK(argv == Strings{"wrap", "claude", "--settings", argv[3], "--model", "opus", "--verbose", "--", "do it"});
    CHECK_THAT(read_file(argv[3]), has("StopFailure"));
}

TEST_CASE("a malformed screen pattern is refused with its line", "[agents]") {
    const Sandbox box;
    box.configure("[agents.mine.screen]\nworking = '(open'\n");
    CHECK_THROWS_WITH(config::find_adapter(config::load_settings(), "mine"), has("`working` is not a POSIX"));
}

TEST_CASE("a resume opens exactly the conversation or says why it cannot", "[agents]") {
    const Sandbox box;
    store::Record record = saved(box, "pi");
    const fs::path file = box.root / "session.jsonl";
    store::Status status{.conversation = "id", .transcript = file};
    store::save_status("a", status);
    CHECK_THROWS_WITH(prepare(record, agents::resumed_opening(status)), has("does not exist"));
    write_file(file, "{}\n");
    CHECK(std::ranges::contains(prepare(record, agents::resumed_opening(status)).argv, "--session"));

    SECTION("in another folder it is copied") {
        record.dir = box.root;
        CHECK(std::ranges::contains(prepare(record, agents::resumed_opening(status)).argv, "--fork"));
    }
    SECTION("without a turn it begins again") {
        store::save_status("a", agents::after_launch(status, {}, false, false, 1));
        CHECK_FALSE(std::ranges::contains(prepare(record, agents::resumed_opening(status)).argv, "--session"));
    }
    SECTION("unknown it is refused") {
        store::save_status("a", {});
        CHECK_THROWS_WITH(prepare(record, agents::resumed_opening({})), has("never said which conversation"));
    }
}

TEST_CASE("a rewound conversation is a copy that ends at the turn", "[agents]") {
    const Sandbox box;
    const std::string first = "{\"type\":\"mode\"}\n{\"timestamp\":\"2030-01-01T00:00:01.000Z\"}\n";
    const std::string whole = first + "{\"timestamp\":\"2030-01-01T00:00:03.000Z\"}\n{}\n";
    const store::Status status{.conversation = "id", .transcript = box.root / "session.jsonl"};
    write_file(status.transcript, whole);
    const Time time = parse_time("2030-01-01T00:00:02.000Z");
    const auto opening = agents::rewound_opening({}, saved(box, "claude"), status, time).value_or(Opening{});
    CHECK(read_file(opening.transcript) == first);
    CHECK(read_file(status.transcript) == whole);
    CHECK_FALSE(agents::rewound_opening({}, saved(box, "codex"), status, time));
}

TEST_CASE("trust covers only a tree that roost cut and goes with it", "[agents]") {
    const Sandbox box;
    const fs::path file = box.home / "dotfiles.json";
    const std::string original =
        R"({"z":1,"projects":{")" + box.app.native() + R"(":{"hasTrustDialogAccepted":false}}})";
    write_file(file, original);
    fs::create_symlink(file, box.home / ".claude.json");
    store::Record record = saved(box, "claude");
    const config::Adapter claude = config::find_adapter({}, "claude");
    prepare(record, {});
    CHECK(read_file(file) == original);

    box.configure("trust = true\n");
    for (const store::Tree& other :
         {store::Tree{.path = record.dir}, store::Tree{.path = record.dir, .token = "t", .stranger = true}}) {
        prepare({.id = "a", .agent = "claude", .tree = other}, {});
        CHECK(read_file(file) == original);
        CHECK_FALSE(
            std::ranges::contains(prepare({.id = "a", .agent = "gemini", .tree = other}, {}).argv, "--skip-trust"));
    }
    prepare(record, {});
    CHECK(agents::is_trusted(claude, record.dir, box.app));
    CHECK_FALSE(agents::is_trusted(claude, box.app, box.app));
    agents::forget_trust(record);
    CHECK(nlohmann::ordered_json::parse(read_file(file)).dump() == original);
    CHECK(fs::is_symlink(box.home / ".claude.json"));

    write_file(file, "{\"half");
    CHECK_THROWS_WITH(prepare(record, {}), has("not the JSON"));
    CHECK(read_file(file) == "{\"half");
}

TEST_CASE("traffic is kept where a program can and is not inherited", "[agents]") {
    const Sandbox box;
    box.configure("traffic = true\n");
    CHECK_THAT(prepare(saved(box, "codex"), {}).notices.at(0), has("no switch"));
    const store::Record record = saved(box, "claude");
    Environment parent = agents::agent_environment(record, {{"KEPT", "1"}});
    parent.merge(prepare(record, {}).environment);
    CHECK(parent.at("OTEL_LOG_RAW_API_BODIES") == "file:" + (store::record_dir("a") / "traffic/raw").native());
    parent["CLAUDECODE"] = "1";
    const Environment child = agents::agent_environment({.id = "b"}, parent);
    CHECK(child.count("OTEL_LOG_RAW_API_BODIES") + child.count("CLAUDECODE") == 0);
    CHECK(child.contains("KEPT"));
}

TEST_CASE("no text can leave its paste or lose a byte in pieces", "[agents]") {
    std::mt19937 random(7);
    const config::Adapter adapter{.paste_limit = 5};
    for (int round = 0; round < 500; ++round) {
        const std::string text = agents::typeable("x" + hostile_text(random) + hostile_text(random) + " x");
        CHECK(text == printable(text));
        const std::string pasted = agents::as_box_paste(adapter, text);
        CHECK(is_utf8(pasted));
        CHECK(replace_all(replace_all(pasted, "\x1b[200~", ""), "\x1b[201~", "") == text);
    }
}

TEST_CASE("helpers are not background work but jobs are", "[agents]") {
    using Process = platform::ProcessInfo;
    const Process agent{.pid = 10, .parent = 2, .group = 10, .session = 10, .resident_bytes = 100};
    const Process helper{.pid = 11, .parent = 10, .group = 11, .session = 10, .resident_bytes = 20};
    const Process stranger{.pid = 50, .parent = 2, .group = 50, .session = 50, .resident_bytes = 999};
    const agents::Footprint idle = agents::ProcessTable({agent, helper, stranger}).footprint(10);
    CHECK(idle.resident_bytes == 120);
    CHECK(idle.background.empty());
    const Process detached{.pid = 12, .parent = 10, .group = 12, .session = 12, .name = "make"};
    const Process orphan{.pid = 13, .parent = 1, .group = 10, .session = 10, .name = "serve"};
    CHECK(agents::ProcessTable({agent, detached}).footprint(10).background == "make");
    CHECK(agents::ProcessTable({agent, orphan}).footprint(10).background == "serve");
}
