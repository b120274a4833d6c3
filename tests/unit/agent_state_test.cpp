// Replays recorded screens and hook payloads through the state machine.

#include "roost/agents/hook.h"
#include "roost/agents/machine.h"
#include "roost/agents/question.h"
#include "roost/util/error.h"
#include "support/catch.h"
#include "support/random_text.h"
#include "support/sandbox.h"

using namespace roost;
using namespace roost::test;
using store::State;

namespace {

std::string recorded(const std::string& name) {
    return read_file(source_dir() / "tests/fixtures/screens" / (name + ".txt"));
}

/// One agent, on a clock that the test moves.
struct Replay {
    std::string cli;
    std::string width;
    std::shared_ptr<const agents::Rules> rules = agents::rules_for({}, {.agent = cli});
    Time time = 1'000'000;
    store::Status status = agents::after_launch({}, *rules, false, true, time);
    agents::Screen screen;

    State show_text(const std::string& text) {
        screen = {.text = text, .output = ++time};
        status = agents::after_screen(status, *rules, screen, time);
        return status.state;
    }

    State show(const std::string& name) { return show_text(recorded(cli + "-" + name + width)); }

    /// Looks whenever the machine asks to, as the tracker would.
    State settle() {
        for (int looks = 0; looks < 10; ++looks) {
            if (const Time due = agents::next_look(status, *rules, screen)) {
                time = std::max(time + 1, due);
                status = agents::after_screen(status, *rules, screen, time);
            }
        }
        REQUIRE(agents::next_look(status, *rules, screen) == 0);
        return status.state;
    }

    State hook(const std::string& name, Json payload = Json::object()) {
        payload["hook_event_name"] = name;
        if (auto event = agents::event_of_hook(payload)) {
            event->time = ++time;
            status = agents::after_event(status, *rules, *event);
        }
        return status.state;
    }

    State emit(const std::string& name, const std::string& text = {}) {
        status = agents::after_event(status, *rules, {.name = name, .source = "emit", .text = text, .time = ++time});
        return status.state;
    }

    State send() {
        status = agents::after_typing(status, *rules, agents::Typing::turn, ++time);
        return status.state;
    }

    agents::Question question(const std::string& name) const {
        return agents::read_question(*rules, agents::page_of({.text = recorded(cli + "-" + name + width)}));
    }
};

} // namespace

TEST_CASE("every recorded screen reads as the state it was captured in", "[agents]") {
    const std::vector<fs::path> files = list_dir(source_dir() / "tests/fixtures/screens");
    REQUIRE(files.size() > 70);
    for (const fs::path& file : files) {
        const Strings name = split(file.stem().native(), '-');
        const std::string& shows = name[1];
        CAPTURE(file.filename());
        Replay agent{name[0]};
        agent.show("thinking" == shows || "working" == shows ? "idle" : "working");
        agent.show_text(read_file(file));
        const bool rests = std::ranges::contains(Strings{"idle", "interrupted", "error"}, shows);
        const bool works = std::ranges::contains(Strings{"working", "thinking", "background"}, shows);
        CHECK(agent.settle() == (rests ? State::idle : works ? State::working : State::waiting));
        CHECK((agent.status.summary == "interrupted") == (shows == "interrupted"));
        // opencode draws an error like any other block, so only its plugin tells.
        CHECK(agent.status.error.contains("mock failure") == (shows == "error" && name[0] != "opencode"));
        CHECK_FALSE((rests && agents::holds_draft(*agent.rules, agent.screen)));
    }
}

TEST_CASE("a question and its choices are read from the screen", "[agents]") {
    const std::string width = GENERATE("", "-140");
    CAPTURE(width);
    const auto claude = Replay{"claude", width}.question("permission");
    CHECK(claude.text == "Do you want to create mock.txt? (Create file: mock.txt)");
    REQUIRE(claude.choices.size() == 3);
    CHECK(claude.choices[2] == "No");
    CHECK(claude.selected == 0);
    CHECK(Replay{"claude", width}.question("trust").text == "Trust this repository?");
    CHECK(Replay{"claude", width}.question("trust").choices == Strings{"No, exit", "Yes, I trust this repository"});
    CHECK(Replay{"codex", width}.question("permission").text ==
          "Would you like to run the following command? (echo hello > mock.txt)");
    CHECK(Replay{"codex", width}.question("trust").text == "Trust this folder?");
    CHECK(Replay{"codex", width}.question("hooks-review").text == "Hooks need review");
    CHECK(Replay{"pi", width}.question("permission").choices == Strings{"Yes", "No"});
    CHECK(Replay{"opencode", width}.question("permission").text == "Permission required: Edit mock.txt");
    CHECK_THAT((Replay{"gemini", width}.question("permission").text), has("Writing to mock.txt"));
    for (const char* cli : {"claude", "codex", "opencode", "gemini"}) {
        const auto question = Replay{cli, width}.question("question");
        CHECK(question.text == "Which colour?");
        REQUIRE(question.choices.size() == 3);
        CHECK(question.choices[1] == "Blue");
    }
}

TEST_CASE("an answer becomes keys or is refused", "[agents]") {
    const auto keys = [](const std::string& cli, const std::string& screen, const std::string& choice) {
        const Replay agent{cli};
        const agents::Reply reply = agents::plan_reply(*agent.rules, agent.question(screen), choice);
        return join(reply.moves, " ") + "|" + join(reply.keys, " ") + "|" + reply.words;
    };
    CHECK(keys("claude", "permission", "y") == "|Enter|");
    CHECK(keys("claude", "permission", "No") == "Down Down|Enter|");
    CHECK(keys("claude", "trust", "y") == "Down|Enter|");
    CHECK(keys("claude", "question", "teal") == "Down Down||teal");
    CHECK(keys("codex", "question", "teal") == "Down Down|Tab|teal");
    CHECK(keys("codex", "permission", "ESC") == "|Escape|");
    CHECK(keys("gemini", "permission", "n") == "Down Down Down|Enter|");
    CHECK(keys("opencode", "permission", "n") == "Right Right|Enter|");
    CHECK(keys("opencode", "question", "blue") == "|2|");
    for (const char* refused : {"0", "4", "-1", "go ahead"}) {
        CHECK_THROWS_WITH(keys("codex", "permission", refused), has("1. Yes, proceed"));
    }
    for (const char* refused : {"y", "n", "3", "7"}) {
        CHECK_THROWS_AS(keys("claude", "question", refused), Error);
    }
}

TEST_CASE("the selected button is the one in another colour", "[agents]") {
    const std::string row = "\x1b[48;5;1m Allow once  \x1b[48;5;2m Allow always \x1b[48;5;1m  Reject";
    CHECK(agents::read_question(*Replay{"opencode"}.rules, recorded("opencode-permission"), row).selected == 1);
}

TEST_CASE("a title that outlasts its dialog is no new question", "[agents]") {
    Replay agent{"gemini"};
    agent.show("question");
    const store::Status after = agents::after_screen(agent.status, *agent.rules,
                                                     {.title = "✋  Action Required", .text = " > a turn"}, agent.time);
    CHECK(after.question == "Which colour?");
}

TEST_CASE("a resumed program is still starting until its history shows", "[agents]") {
    Replay agent{"gemini"};
    auto rules = std::make_shared<agents::Rules>(*agent.rules);
    rules->awaits_history = true;
    agent.rules = rules;
    agent.status = agents::after_launch({}, *rules, true, false, agent.time);
    const std::string idle = recorded("gemini-idle");
    CHECK(agent.show_text(replace_all(replace_all(idle, " > -dash MOCK_HI", ""), "✦ Mock answer 1.", "")) ==
          State::starting);
    CHECK(agent.show_text(idle) == State::idle);
}

TEST_CASE("hooks carry a turn and the screen lagging behind changes nothing", "[agents]") {
    Replay agent{"claude"};
    CHECK(agent.hook("SessionStart", {{"session_id", "one"}, {"transcript_path", "/one"}}) == State::starting);
    CHECK(agent.hook("UserPromptSubmit", {{"prompt", "fix it"}}) == State::working);
    CHECK(agent.show("idle") == State::working);
    agent.hook("PreToolUse", {{"tool_name", "Bash"}, {"tool_input", {{"command", "make"}}}});
    CHECK(agent.status.summary == "Bash make");
    CHECK(agent.hook("Stop", {{"last_assistant_message", "Fixed.\nTwice."}}) == State::idle);
    CHECK(agent.show("working") == State::idle);
    agent.show("idle");
    CHECK(agent.settle() == State::idle);
    CHECK(agent.status.turns == 1);
    CHECK(agent.status.answer == "Fixed.\nTwice.");

    agent.hook("PreToolUse", {{"agent_id", "helper"}, {"session_id", "other"}});
    CHECK(agent.status.state == State::idle);
    agent.hook("SessionStart", {{"session_id", "one"}, {"transcript_path", "/elsewhere"}, {"source", "resume"}});
    CHECK(agent.status.transcript == "/one");
    agent.hook("SessionStart", {{"session_id", "two"}, {"transcript_path", "/two"}, {"source", "clear"}});
    CHECK(agent.status.conversation == "two");
    CHECK(agent.status.transcript == "/two");
}

TEST_CASE("the screen ends a turn whose permission was denied without a hook", "[agents]") {
    Replay agent{"claude"};
    agent.hook("UserPromptSubmit");
    agent.show("working");
    agent.hook("PermissionRequest", {{"tool_name", "Write"}});
    CHECK(agent.show("permission") == State::waiting);
    CHECK(agent.hook("PostToolUse") == State::waiting);
    SECTION("granted") {
        CHECK(agent.show("working") == State::working);
        CHECK(agent.status.choices.empty());
        CHECK(agent.settle() == State::working);
    }
    SECTION("denied") {
        agent.show("idle");
        CHECK(agent.settle() == State::idle);
        CHECK(agent.status.turns == 1);
    }
}

TEST_CASE("a failed turn shows its error until the next one", "[agents]") {
    Replay agent{"claude"};
    agent.hook("StopFailure", {{"error", "rate_limit"}, {"last_assistant_message", "You've hit your limit"}});
    CHECK(agent.status.state == State::idle);
    CHECK(agent.status.error == "You've hit your limit");
    CHECK(agent.status.answer.empty());
    agent.hook("UserPromptSubmit");
    CHECK(agent.status.error.empty());
}

TEST_CASE("a background task keeps an agent from being idle though its turn is over", "[agents]") {
    Replay agent{"claude"};
    agent.hook("UserPromptSubmit");
    CHECK(agent.hook("Stop", {{"last_assistant_message", "Started."}, {"background_tasks", {{{"id", "b"}}}}}) ==
          State::working);
    agent.show("background");
    CHECK(agent.settle() == State::working);
    CHECK(agents::turn_is_over(agent.status));
    agent.show("idle");
    CHECK(agent.settle() == State::idle);
    CHECK(agent.status.turns == 1);
    CHECK(agent.status.answer == "Started.");
}

TEST_CASE("an answer that quotes a dialog is not a question", "[agents]") {
    Replay agent{"claude"};
    agent.hook("Stop");
    agent.time += 60'000;
    CHECK(agent.show_text(replace_all(recorded("claude-idle"), "Mock answer 1.",
                                      "It shows\n  ❯ 1. Yes\n  2. No\n  esc to cancel\n  esc to interrupt")) ==
          State::idle);
}

TEST_CASE("a version that behaves differently degrades and says so", "[agents]") {
    Replay agent{"claude"};
    SECTION("silent hooks") {
        agent.show("working");
        agent.show("idle");
        CHECK(agent.settle() == State::idle);
        CHECK_THAT(agent.status.caveat, has("only its screen is read"));
    }
    SECTION("an unknown screen") {
        CHECK(agent.show_text("Claude Code 9\n> ") == State::starting);
        CHECK(agent.settle() == State::idle);
        CHECK_THAT(agent.status.caveat, has("not as expected"));
        CHECK(agent.show_text("more") == State::working);
    }
    SECTION("an unknown screen and a question by hook") {
        agent.hook("UserPromptSubmit");
        CHECK(agent.hook("PermissionRequest", {{"tool_name", "Write"}}) == State::waiting);
        agent.show_text("May I?");
        CHECK(agent.settle() == State::waiting);
    }
}

TEST_CASE("a turn sent during another is waited for unless it joined that one", "[agents]") {
    Replay agent{"toy"};
    agent.emit("working");
    agent.send();
    CHECK(agent.emit("idle", "first") == State::working);
    CHECK_FALSE(agents::turn_is_over(agent.status));
    SECTION("queued") {
        agent.emit("working");
        CHECK(agent.emit("idle", "second") == State::idle);
        CHECK(agent.status.turns == 2);
    }
    SECTION("joined") {
        CHECK(agent.settle() == State::idle);
        CHECK(agent.status.turns == 1);
        CHECK(agent.status.answer == "first");
    }
}

TEST_CASE("being ready is not a turn and keeps the last answer", "[agents]") {
    Replay agent{"toy"};
    agent.emit("idle", "done");
    agent.status = agents::after_launch(agent.status, *agent.rules, true, false, ++agent.time);
    CHECK(agent.emit("idle") == State::idle);
    CHECK(agent.status.turns == 1);
    CHECK(agent.status.answer == "done");
}

TEST_CASE("typing in an input box is a draft and a faint suggestion is not", "[agents]") {
    const auto draft = [](const std::string& cli, const std::string& from, const std::string& to) {
        const std::string screen = recorded(cli + "-idle");
        const std::size_t at = screen.rfind(from);
        REQUIRE(at != std::string::npos);
        return agents::holds_draft(*Replay{cli}.rules,
                                   {.text = agents::without_faint(std::string(screen).replace(at, from.size(), to))});
    };
    CHECK(draft("claude", "❯\u00a0", "❯\u00a0half"));
    CHECK(draft("claude", "❯\u00a0", "❯\u00a0\x1b[38;5;2mhalf\x1b[0m"));
    CHECK(draft("claude", "❯\u00a0", "❯\u00a0\n  second row"));
    CHECK_FALSE(draft("claude", "❯\u00a0", "❯\u00a0\x1b[7mr\x1b[0;2mun the tests\x1b[0m"));
    CHECK(draft("codex", "Ask Codex to do anything", "half"));
    CHECK_FALSE(draft("codex", "Ask Codex to do anything", "\x1b[2mExplain this codebase\x1b[0m"));
    CHECK(draft("pi", "─\n\n─", "─\nhalf\n─"));
    CHECK(draft("opencode", "┃\n  ┃\n  ┃  Build", "┃  half\n  ┃\n  ┃  Build"));
    CHECK(draft("gemini", "  Type your message or @path/to/file", "half"));

    const agents::Rules plain;
    CHECK(agents::holds_draft(plain, {.text = "> half", .cursor_x = 6}));
    CHECK(agents::holds_draft(plain, {.text = "why?", .cursor_x = 4}));
    CHECK_FALSE(agents::holds_draft(plain, {.text = "Next task?", .cursor_x = 11}));
    CHECK_FALSE(agents::holds_draft(plain, {.text = "~/app$      12:00", .cursor_x = 7}));
}

TEST_CASE("no screen upsets the readers", "[agents]") {
    std::mt19937 random(5);
    const std::vector<fs::path> files = list_dir(source_dir() / "tests/fixtures/screens");
    for (const std::string& cli : config::builtin_adapters()) {
        Replay agent{cli};
        for (int round = 0; round < 100; ++round) {
            std::string text = read_file(files[random() % files.size()]);
            text.replace(random() % text.size(), random() % 400, hostile_text(random));
            agent.show_text(text);
            const agents::Question question = agents::read_question(*agent.rules, agents::page_of(agent.screen));
            CHECK((!question.selected || *question.selected < question.choices.size()));
            CHECK_FALSE((agents::without_faint(text) + agent.status.question).contains("\x1b"));
        }
    }
}

TEST_CASE("a turn sent between two queued ones is waited for", "[agents]") {
    Replay agent{"script"};
    agent.emit("working");
    agent.send();
    agent.emit("idle", "first");
    agent.send();
    agent.emit("working");
    CHECK(agent.emit("idle", "second") == State::working);
    agent.emit("working");
    CHECK(agent.emit("idle", "third") == State::idle);
}

TEST_CASE("a program's word that it is ready does not end a turn typed at its banner", "[agents]") {
    Replay agent{"script"};
    agent.show_text("Welcome");
    agent.send();
    CHECK(agent.emit("idle") == State::working);
    agent.emit("working");
    CHECK(agent.emit("idle", "done") == State::idle);
}

TEST_CASE("the turn after an interrupted one is not shown as interrupted", "[agents]") {
    Replay agent{"claude"};
    agent.hook("UserPromptSubmit");
    agent.hook("Interrupt");
    REQUIRE(agent.status.summary == "interrupted");
    agent.send();
    CHECK(agent.status.summary.empty());
}

TEST_CASE("a queued turn is awaited however long a program that reports only answers takes", "[agents]") {
    Replay agent{"script"};
    agent.emit("idle");
    agent.send();
    agent.send();
    agent.emit("idle", "first");
    CHECK(agent.settle() == State::working);
    CHECK(agent.emit("idle", "second") == State::idle);

    agent.send();
    agent.status = agents::after_typing(agent.status, *agent.rules, agents::Typing::line, agent.time);
    agent.emit("idle", "both lines at once");
    CHECK(agent.settle() == State::idle);
    CHECK(agent.status.answer == "both lines at once");
}

TEST_CASE("a turn that a restart runs again does not end in between", "[agents]") {
    Replay gemini{"gemini"};
    CHECK(gemini.show("working") == State::working);
    CHECK(gemini.show("trust") == State::waiting);
    CHECK(gemini.show("idle") == State::working);
    gemini.time += 2000;
    gemini.status = agents::after_screen(gemini.status, *gemini.rules, gemini.screen, gemini.time);
    CHECK(gemini.status.turns == 0);
    gemini.show("working");
    gemini.show("idle");
    CHECK(gemini.settle() == State::idle);
    CHECK(gemini.status.turns == 1);
}
