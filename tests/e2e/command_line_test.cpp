#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {

TEST_CASE("a word that is no verb leads to the right one", "[cli]") {
    const Sandbox box;
    const auto [word, advice] = GENERATE(table<std::string, std::string>({{"list", "Did you mean ls?"},
                                                                          {"merge", "Did you mean land?"},
                                                                          {"dash", "Did you mean dashboard?"},
                                                                          {"--json", "Options go after the verb"},
                                                                          {"fix the bug", "put `new` before"},
                                                                          {"", "`roost --help` lists them"}}));
    const Outcome outcome = box.roost({word});
    CHECK(outcome.status == 64);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, has(advice));
}

TEST_CASE("quotes are suggested only where a verb takes text", "[cli]") {
    const Sandbox box;
    CHECK_THAT(box.roost({"new", "fix", "it"}).err, has("put quotes"));
    CHECK_THAT(box.roost({"ls", "app"}).err, has("did not expect \"app\"\n") && has("roost ls --help"));
}

TEST_CASE("status takes the filters of ls", "[cli]") {
    const Sandbox box;
    box.start_idle("outside", {"--dir", make_private_dir(box.root / "notes")});
    box.make_repository();
    box.configure("[groups]\nshop = [\"app\"]\n");
    box.start_idle("inside");
    for (const auto& [option, value] :
         std::map<std::string, std::string>{{"--dir", "."}, {"--project", "app"}, {"--group", "shop"}}) {
        INFO(option);
        const Json all = box.json({"status", option, value});
        REQUIRE(all.size() == 1);
        CHECK(all[0]["id"] == "inside");
        CHECK(box.json({"status", "in", option, value})["id"] == "inside");
        CHECK(box.roost({"status", "outside", option, value}).status == 1);
    }
    CHECK_THAT(box.ok({"status", "--project", "app"}), has("roost/inside") && !has("outside"));
}

TEST_CASE("park and pin take several agents and none if one is unknown", "[cli]") {
    const Sandbox box;
    box.start_idle("a");
    box.start_idle("b");
    CHECK(box.roost({"park", "a", "nobody"}).status == 1);
    CHECK(box.status("a")["state"] == "idle");
    box.ok({"pin", "a", "b"});
    CHECK(box.roost({"park", "a", "b"}).err == "Parked a.\nParked b.\n");
    CHECK(box.sh("roost ls --json | jq -c 'map([.state, .pinned])'") == R"([["parked",true],["parked",true]])");
}

TEST_CASE("a wait at a terminal says what it waits for until it is over", "[cli]") {
    const Sandbox box;
    const auto [verb, progress, answer] = GENERATE(table<std::string, std::string, std::string>(
        {{"result", "waiting for slow", "over"}, {"wait", "slow is still working", "slow idle"}}));
    box.sh("mkfifo ~/go; roost new --name slow 'run: cat ~/go'");
    box.wait_for("slow", "working");
    const Terminal terminal(box, {"sh", "-c", "roost " + verb + " slow; echo ended; read -r line"});
    terminal.wait_for(progress);
    box.sh("echo over >~/go");
    CHECK(trim(terminal.wait_for("ended")) == answer + "\nended");
}

} // namespace roost::test
