// The real agent programs against the mock model. `scripts/test --agents` runs these.

#include "support/catch.h"
#include "support/real_agent.h"

using namespace roost;
using namespace roost::test;

namespace {

/// Stops at the first step that goes wrong, showing the pane.
#define STEP(agent, id, condition)                                                                                     \
    do {                                                                                                               \
        const bool held = (condition);                                                                                 \
        INFO(#condition << "\n" << (held ? "" : (agent).describe(id)));                                                \
        REQUIRE(held);                                                                                                 \
    } while (false)

fs::path tree_of(const RealAgent& real, const std::string& id) {
    return string_at(real.status(id), "worktree");
}

bool shows(const RealAgent& real, const std::string& text) {
    try {
        wait_until(text, [&] { return real.tmux({"capture-pane", "-p", "-t", "roost/a"}).contains(text); });
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

void first_turn(const RealAgent& real) {
    real.start("a", "-dash MOCK_HI");
    STEP(real, "a", real.result("a").out == "Mock answer 1.\n");
    STEP(real, "a", real.status("a")["caveat"].is_null());
    STEP(real, "a", real.status("a")["turns"] == 1);
    wait_until("its summary", [&] { return real.status("a")["summary"] == "Mock answer 1."; });
}

void permission(const RealAgent& real) {
    for (const std::string choice : {"n", "y"}) {
        real.ok({"send", "a", "MOCK_WRITE"});
        STEP(real, "a", real.result("a").status == 2);
        STEP(real, "a", real.status("a")["choices"].size() >= 2);
        STEP(real, "a", real.roost({"send", "a", "y"}).status == 2);
        STEP(real, "a", real.roost({"answer", "a", "9"}).status == 64);
        STEP(real, "a", !fs::exists(tree_of(real, "a") / "mock.txt"));
        if (real.name == "opencode") {
            // Someone has moved to another button.
            real.tmux({"send-keys", "-t", "roost/a", choice == "n" ? "Right" : "Left"});
        }
        STEP(real, "a", real.roost({"answer", "a", choice}).ok());
        const Outcome outcome = real.result("a");
        STEP(real, "a", real.status("a")["state"] == "idle");
        STEP(real, "a", choice == "n" || outcome.out == "Tool finished.\n");
        STEP(real, "a", fs::exists(tree_of(real, "a") / "mock.txt") == (choice == "y"));
    }
}

void escape(const RealAgent& real) {
    real.ok({"send", "a", "MOCK_SLOW"});
    STEP(real, "a", shows(real, "slow1"));
    STEP(real, "a", real.status("a")["state"] == "working");
    real.tmux({"send-keys", "-t", "roost/a", "Escape"});
    STEP(real, "a", real.name != "opencode" || shows(real, "again to interrupt"));
    real.tmux({"send-keys", "-t", "roost/a", real.name == "opencode" ? "Escape" : ""});
    STEP(real, "a", real.result("a").err.contains("interrupted"));

    real.ok({"send", "a", "MOCK_WAIT"});
    wait_until("the request", [&] { return real.prompts().back().contains("MOCK_WAIT"); });
    STEP(real, "a", real.roost({"interrupt", "a"}).ok());
    STEP(real, "a", real.result("a").err.contains("interrupted"));
    STEP(real, "a", real.status("a")["state"] == "idle");
}

void api_error(const RealAgent& real) {
    STEP(real, "a", real.roost({"send", "a", "MOCK_400"}).ok());
    STEP(real, "a", real.result("a").status == 1);
    STEP(real, "a", real.status("a")["state"] == "idle");
    STEP(real, "a", string_at(real.status("a"), "error").contains("mock failure 400"));
}

void awkward_turns(const RealAgent& real) {
    std::string text = "!touch ran\n";
    for (int line = 0; line < 150; ++line) {
        text += "line " + std::to_string(line) + " 日本語 $(x) #{y} " + std::string(line == 7 ? 3000 : 30, 'z') + "\n";
    }
    text += "\nMOCK_HI see @f";
    real.tmux({"copy-mode", "-t", "roost/a"});
    REQUIRE(real.turn("a", text) == "Mock answer 2.");
    const Strings prompts = real.prompts();
    CHECK(std::ranges::count_if(prompts, [&](const std::string& prompt) { return prompt.contains(text); }) == 1);
    CHECK_FALSE(prompts.back().contains("<pasted_content"));
    CHECK_FALSE(fs::exists(tree_of(real, "a") / "ran"));
}

void draft(const RealAgent& real) {
    real.tmux({"send-keys", "-t", "roost/a", "-l", "qq"});
    STEP(real, "a", shows(real, "qq"));
    real.tmux({"send-keys", "-t", "roost/a", "Home"});
    STEP(real, "a", real.roost({"send", "a", "MOCK_HI"}).status == 2);
    STEP(real, "a", real.roost({"park", "a"}).status == 2);
    real.tmux({"send-keys", "-t", "roost/a", "End", "BSpace", "BSpace"});
    wait_until("the draft to go", [&] { return !real.tmux({"capture-pane", "-p", "-t", "roost/a"}).contains("qq"); });
}

void park_and_resume(const RealAgent& real) {
    const Json before = real.status("a");
    const Outcome parked = real.roost({"park", "a"});
    INFO(parked.err);
    STEP(real, "a", parked.ok());
    CHECK(real.result("a").out == "Mock answer 2.\n");
    const std::string answer = real.turn("a", "MOCK_HI");
    INFO(real.describe("a"));
    REQUIRE(answer == "Mock answer 3.");
    CHECK(real.status("a")["conversation"] == before["conversation"]);
    CHECK_THAT(real.ok({"logs", "a"}), has("Mock answer 1."));
}

void fork_it(const RealAgent& real) {
    write_file(tree_of(real, "a") / "notes", "uncommitted\n");
    real.ok({"fork", "a", "--name", "b"});
    real.ok({"wait", "b", "--timeout", "90"});
    CHECK((tree_of(real, "b") == tree_of(real, "a")) == (real.name == "codex" || real.name == "opencode"));
    CHECK((real.name != "codex" || real.roost({"move", "b", "--to", "new"}).err.contains("no turn yet")));
    real.ok({"park", "b"});
    REQUIRE(real.turn("b", "MOCK_HI") == "Mock answer 4.");
    CHECK(read_file(tree_of(real, "b") / "notes") == "uncommitted\n");
    wait_until("its own conversation", [&] { return !real.status("b")["conversation"].is_null(); });
    CHECK(real.status("b")["conversation"] != real.status("a")["conversation"]);
    CHECK(real.turn("a", "MOCK_HI") == "Mock answer 4.");
}

void move_the_fork(const RealAgent& real) {
    const fs::path before = tree_of(real, "b");
    real.ok({"move", "b", "--to", "new"});
    STEP(real, "b", real.turn("b", "MOCK_HI") == "Mock answer 5.");
    real.ok({"send", "b", "MOCK_WRITE"});
    if (real.result("b").status == 2) {
        real.ok({"answer", "b", "y"});
    }
    STEP(real, "b", real.result("b").out == "Tool finished.\n");
    CHECK(fs::exists(tree_of(real, "b") / "mock.txt"));
    CHECK_FALSE(fs::exists(before / "mock.txt"));
}

void keeps_conversation(const std::string& cli) {
    const RealAgent real(cli);
    first_turn(real);
    awkward_turns(real);
    draft(real);
    park_and_resume(real);
    fork_it(real);
    if (cli == "codex") {
        move_the_fork(real);
    }
}

void tells_state(const std::string& cli) {
    const RealAgent real(cli);
    real.start("a", "");
    STEP(real, "a", real.turn("a", "MOCK_HI") == "Mock answer 1.");
    permission(real);
    escape(real);
    api_error(real);
    CHECK_THAT(real.turn("a", "MOCK_HI"), has("Mock answer"));
    CHECK(real.status("a")["error"].is_null());
    if (cli != "codex" && cli != "pi") {
        for (const std::string choice : {"blue", "a shade of green"}) {
            real.ok({"send", "a", "MOCK_ASK"});
            STEP(real, "a", real.result("a").out.contains("Which colour?\n  1. Red\n  2. Blue"));
            STEP(real, "a", real.roost({"answer", "a", choice}).ok());
            STEP(real, "a", real.result("a").out == "Tool finished.\n");
        }
        STEP(real, "a", shows(real, "a shade of green"));
    }
    real.ok({"send", "a", "MOCK_SLOW"});
    wait_until("the request", [&] { return real.prompts().back().contains("MOCK_SLOW"); });
    CHECK_THAT(real.turn("a", "during a turn MOCK_HI"), has("Mock answer"));
}

void meets_trust_screen(const std::string& cli) {
    const RealAgent real(cli, "");
    CHECK_THAT(real.roost({"doctor"}).out, has("would wait at a trust screen"));
    real.start("a", "MOCK_HI");
    STEP(real, "a", to_lower(real.result("a").out).contains("trust"));
    STEP(real, "a", real.roost({"answer", "a", cli == "gemini" ? "2" : "y"}).ok());
    STEP(real, "a", real.result("a").out == "Mock answer 1.\n");
    CHECK_THAT(real.roost({"doctor"}).out, has("no trust screen"));
}

void runs_in_background(const std::string& cli) {
    const RealAgent real(cli);
    real.start("a", "MOCK_BG");
    if (real.result("a").status == 2) {
        real.ok({"answer", "a", "y"});
    }
    STEP(real, "a", real.result("a").out == "Tool finished.\n");
    CHECK_THAT(string_at(real.wait_for("a", "working"), "evidence"), has("background"));
    real.wait_for("a", "idle");
}

void keeps_traffic(const std::string& cli) {
    const RealAgent real(cli, "trust = true\ntraffic = true\n");
    first_turn(real);
    CHECK_THAT(real.sh("cat traffic/raw/*", string_at(real.status("a"), "record")), has("-dash MOCK_HI"));
    REQUIRE(real.turn("a", "MOCK_HI") == "Mock answer 2.");
    real.ok({"rewind", "a", "1"});
    CHECK(real.turn("a", "MOCK_HI") == "Mock answer 2.");
}

} // namespace

#define REAL_CASE(cli, sentence, story)                                                                                \
    TEST_CASE("the real " cli " " sentence, "[.][real][" cli "]") {                                                    \
        story(cli);                                                                                                    \
    }
#define CONVERSATION(cli) REAL_CASE(cli, "takes turns and keeps them through park and fork", keeps_conversation)
#define STATE(cli) REAL_CASE(cli, "shows the right state after questions and Esc and errors", tells_state)
#define TRUST(cli) REAL_CASE(cli, "waits at its trust screen as doctor foretold", meets_trust_screen)
#define BACKGROUND(cli) REAL_CASE(cli, "is not idle while a background task runs", runs_in_background)
#define TRAFFIC(cli) REAL_CASE(cli, "keeps its traffic and rewinds its conversation", keeps_traffic)

CONVERSATION("claude")
STATE("claude")
TRUST("claude")
BACKGROUND("claude")
TRAFFIC("claude")

CONVERSATION("codex")
STATE("codex")
TRUST("codex")
BACKGROUND("codex")

CONVERSATION("pi")
STATE("pi")
TRAFFIC("pi")

CONVERSATION("opencode")
STATE("opencode")

CONVERSATION("gemini")
STATE("gemini")
TRUST("gemini")
BACKGROUND("gemini")
