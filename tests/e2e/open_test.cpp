#include "support/start_box.h"

using namespace roost;
using namespace roost::test;

namespace {

Json open(const StartBox& box, const std::string& target) {
    return box.wait_for(box.ok({"open", target, "--detach"}), "idle");
}

} // namespace

TEST_CASE("open gives three kinds of session and finds each again", "[open]") {
    const StartBox box;
    const Strings targets{"app", "app:fix", box.bin.string() + ":s1", box.app.string() + ":s2"};
    Strings found;
    for (const std::string& target : targets) {
        const Json agent = open(box, target);
        found.push_back(string_at(agent, "id") + " " + string_at(agent, "kind"));
        fs::current_path(box.home);
        CHECK(open(box, target)["pane"] == agent["pane"]);
    }
    CHECK(found == Strings{"app main", "fix worktree", "s1 folder", "s2 main"});
    const Json before = box.status("fix");
    box.ok({"park", "fix"});
    CHECK(open(box, "app:fix")["conversation"] == before["conversation"]);
    CHECK(box.roost({"open", "apq"}).err.contains("Did you mean app"));
    CHECK(box.roost({"open", "app:"}).status == 64);
}

TEST_CASE("Two projects can have sessions of one name", "[open]") {
    const StartBox box;
    box.sh("git clone -q origin web; git clone -q origin other/app", box.root);
    CHECK(open(box, "app:fix")["id"] == "fix");
    CHECK(open(box, "../web")["id"] == "web");
    CHECK(open(box, "web:fix")["id"] == "web-fix");
    CHECK(open(box, "web:fix")["project"] == (box.root / "web").string());
    CHECK(open(box, "../other/app")["project"] == (box.root / "other/app").string());
    CHECK(box.roost({"open", "app"}).err.contains("several projects are called app"));
}

TEST_CASE("open adopts a worktree made with plain git", "[open]") {
    const StartBox box;
    box.sh("git worktree add -q ../byhand; git worktree add -qb topic ../second");
    for (const char* target : {"../byhand", "app:topic", "app:byhand"}) {
        CHECK(open(box, target)["managed"] == false);
    }
    CHECK(box.json({"ls"}).size() == 2);
    CHECK(box.tree("topic").path == box.root / "second");
}

TEST_CASE("open starts afresh a program that cannot resume and attaches to it", "[open]") {
    const StartBox box;
    box.configure("agent = 'plain'\n[agents.plain]\ncommand = ['sh', '-c', 'echo ready in ${PWD##*/}; exec cat']\n");
    box.ok({"kill", box.ok({"open", "app:fix", "--detach"})});
    const Terminal terminal(box, {"roost", "open", "app:fix"});
    CHECK(terminal.wait_for("ready in").contains("ready in fix"));
}
