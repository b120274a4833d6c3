// `move` with the real agent programs against the mock model. `scripts/test-agents moving` runs these.

#include "support/catch.h"
#include "support/real_agent.h"

using namespace roost;

namespace {

void moves(const std::string& cli) {
    const test::RealAgent real(cli);
    real.start("a", "MOCK_HI");
    REQUIRE(real.result("a").out == "Mock answer 1.\n");
    const Json before = real.status("a");
    const Outcome moved = real.roost({"move", "a", "--to", "new"});
    INFO(moved.err);
    if (cli == "opencode") {
        CHECK(moved.err.contains("cannot resume a conversation in another directory"));
        CHECK(real.status("a").at("pane") == before.at("pane"));
        return;
    }
    REQUIRE(moved.ok());
    const std::string tree = real.wait_for("a", "idle").at("worktree");
    CHECK(before.at("worktree") != tree);
    CHECK(real.turn("a", "MOCK_HI") == "Mock answer 2.");
    CHECK(
        std::ranges::any_of(real.prompts(), [&](const std::string& prompt) { return prompt.contains("to " + tree); }));
    real.ok({"park", "a"});
    CHECK(real.turn("a", "MOCK_HI") == "Mock answer 3.");
}

} // namespace

#define MOVE_CASE(cli)                                                                                                 \
    TEST_CASE("the real " cli " moves with its history or is refused", "[.][real][moving][" cli "]") {                 \
        moves(cli);                                                                                                    \
    }

MOVE_CASE("claude")
MOVE_CASE("codex")
MOVE_CASE("pi")
MOVE_CASE("opencode")
MOVE_CASE("gemini")
