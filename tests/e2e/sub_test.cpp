#include "support/catch.h"
#include "support/inside.h"

using namespace roost;
using test::inside;
using test::Sandbox;

TEST_CASE("a child answers from its parent's folder", "[sub][carrier]") {
    const Sandbox box;
    box.make_repository();
    const Json boss = box.start_idle("boss");
    CHECK(inside(box, "boss", "echo draft >note; cd /; roost sub --name kid 'run: cat note' 2>/dev/null").out ==
          "draft");
    const Json kid = box.status("kid");
    CHECK(kid.at("parent") == "boss");
    CHECK(kid.at("dir") == boss.at("dir"));
    box.ok({"stop", "kid", "--force", "--delete"});
    CHECK(path_taken(fs::path(boss.at("dir")) / "note"));
}

TEST_CASE("a child's own tree starts at its parent's commit", "[sub]") {
    const Sandbox box;
    box.make_repository();
    const std::string dir = box.start_idle("boss").at("dir");
    box.sh("c . g from-boss", dir);
    CHECK(inside(box, "boss", "roost sub --worktree --name kid 'run: cat g' 2>/dev/null").out == "from-boss");
    CHECK(box.status("kid").at("branch") == "roost/kid");
}

TEST_CASE("sub tells an answer from a question or a failure or a timeout", "[sub]") {
    const Sandbox box;
    const Json answered = box.json({"sub", "--name", "plain", "hello"});
    CHECK(answered.at("id") == "plain");
    CHECK(answered.at("answer") == "answer 1");
    const Outcome asked = box.roost({"sub", "ask: which one?"});
    CHECK(asked.status == 2);
    CHECK((asked.out + asked.err).contains("which one?"));
    CHECK(box.roost({"sub", "exit: 7"}).status == 1);
    const Outcome late = box.roost({"sub", "--json", "--timeout", "0.2", "run: sleep 600"});
    CHECK(late.status == 3);
    box.wait_for(parse_json(late.out, "its output").at("id"), "working");
    CHECK(box.ok({"sub", "--bg", "--name", "later", "run: sleep 600"}) == "later");
    CHECK(box.roost({"sub", " "}).status == 64);
    CHECK(box.roost({"sub", "--worktree", "--in", "plain", "x"}).status == 64);
}

TEST_CASE("a child goes to another project only within a group", "[sub]") {
    const Sandbox box;
    box.make_repository();
    box.sh("git clone -q origin lib", box.root);
    box.start_idle("boss");
    const std::string near = box.start_idle("near").at("dir");
    const std::string far = box.start_idle("far", {"--dir", box.root / "lib"}).at("dir");
    CHECK(inside(box, "boss", "roost sub --in near 'run: pwd' 2>/dev/null").out == near);
    const Outcome refused = inside(box, "boss", "roost sub --in far 'run: pwd'");
    CHECK((refused.status == 2 && refused.out.contains("[groups]")));
    box.configure("[groups]\nboth = ['app', '" + (box.root / "lib").native() + "']\n");
    CHECK(inside(box, "boss", "roost sub --in far 'run: pwd' 2>/dev/null").out == far);
}
