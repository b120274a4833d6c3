#include "roost/store/record.h"
#include "support/catch.h"
#include "support/inside.h"

using namespace roost;
using test::inside;
using test::Sandbox;

namespace {

/// A person attached to the sandbox's server, and the agent `boss`, which has asked to remove the tree of `spare`.
struct Asking {
    Sandbox box;
    std::optional<test::Terminal> person;
    fs::path tree;

    Asking() {
        box.make_repository();
        box.start_tmux();
        box.start_idle("boss");
        tree = box.start_idle("spare").at("worktree").get<std::string>();
        person.emplace(box, Strings{"tmux", "-S", box.tmux_socket(), "attach", "-t", "home"});
        person->wait_for("[home]");
        box.ok({"send", "boss", "run: roost stop spare --force; echo code $?"});
    }

    std::string outcome() const { return box.ok({"result", "boss", "--timeout", "60"}); }
};

} // namespace

TEST_CASE("parallel starts stop exactly at max_agents", "[limits]") {
    const Sandbox box;
    box.configure("max_agents = 3\n");
    CHECK(box.sh("for n in 1 2 3 4 5 6 7 8; do (roost new --name a$n >/dev/null 2>&1 && echo 0 || echo $?) & done | "
                 "sort | xargs") == "0 0 0 2 2 2 2 2");
    const Json agents = box.json({"ls"});
    REQUIRE(agents.size() == 3);
    CHECK(store::record_ids().size() == 3);
    const std::string first = agents[0].at("id");
    box.ok({"kill", first});
    box.start_idle("next");
    CHECK(box.roost({"resume", first}).status == 2);
}

TEST_CASE("max_children and max_depth bind sub and a plain new alike", "[limits]") {
    const Sandbox box;
    box.configure("max_children = 1\nmax_depth = 2\n");
    box.start_idle("top");
    CHECK(inside(box, "top", "roost new --name child").ok());
    CHECK(box.wait_for("child", "idle").at("parent") == "top");
    CHECK(inside(box, "child", "roost sub --name grandchild hello").ok());
    for (const std::string verb : {"new", "sub"}) {
        const Outcome wide = inside(box, "top", "roost " + verb + " hello");
        CHECK((wide.status == 2 && wide.out.contains("max_children")));
        const Outcome deep = inside(box, "grandchild", "roost " + verb + " hello");
        CHECK((deep.status == 2 && deep.out.contains("max_depth")));
    }
    CHECK(box.json({"ls"}).size() == 3);
}

TEST_CASE("with nobody attached an agent can neither remove nor move", "[limits][carrier]") {
    const Sandbox box;
    box.make_repository();
    box.start_idle("boss");
    const std::string tree = box.start_idle("spare").at("worktree");
    box.configure("approve = ['create']\n");
    for (const std::string command : {"stop spare --force", "move spare --to new", "sub --worktree hi", "run hi"}) {
        const Outcome outcome = inside(box, "boss", "roost " + command);
        INFO(command << ": " << outcome.out);
        CHECK((outcome.status == 2 && outcome.out.contains("nobody is attached")));
    }
    CHECK(box.wait_for("spare", "idle").at("worktree") == tree);
    CHECK(box.json({"ls"}).size() == 2);
}

TEST_CASE("a child cannot make or remove a tree or move", "[limits]") {
    const Sandbox box;
    box.make_repository();
    box.start_idle("boss");
    const std::string tree = box.start_idle("spare").at("worktree");
    REQUIRE(inside(box, "boss", "roost sub --name child hello").ok());
    for (const std::string command : {"stop spare --force", "move --to new", "sub --worktree hi", "new hi", "run hi"}) {
        const Outcome outcome = inside(box, "child", "roost " + command);
        INFO(command << ": " << outcome.out);
        CHECK((outcome.status == 2 && outcome.out.contains("is a child of boss")));
    }
    CHECK(path_taken(tree));
}

TEST_CASE_METHOD(Asking, "a person's yes lets an agent remove a tree", "[limits][carrier]") {
    CHECK(person->wait_for("(y/n)").contains("Agent boss wants to remove"));
    person->press({"y"});
    CHECK(outcome().ends_with("code 0"));
    CHECK(!path_taken(tree));
}

TEST_CASE_METHOD(Asking, "typing that goes on into the question is no yes", "[limits]") {
    person->wait_for("(y/n)");
    person->type("yes please run the tests\ny\n");
    person->wait_for("Stop typing");
    person->wait_for("(y/n)");
    person->press({"n"});
    CHECK(outcome().contains("the person said no"));
    CHECK(path_taken(tree));
}

TEST_CASE_METHOD(Asking, "the question goes away with the agent that asked", "[limits]") {
    person->wait_for("(y/n)");
    box.ok({"kill", "boss"});
    test::wait_until("the popup to close", [&] { return !person->screen().contains("(y/n)"); });
    CHECK(path_taken(tree));
}

TEST_CASE("an agent moves itself after a yes and its text is shown as text", "[limits][move]") {
    const Sandbox box;
    box.start_tmux();
    box.start_idle("boss");
    const fs::path odd = make_private_dir(box.home / "#(touch x)#{pid} $(y);%d");
    const test::Terminal person(box, {"tmux", "-S", box.tmux_socket(), "attach", "-t", "home"});
    person.wait_for("[home]");
    box.ok({"send", "boss", "run: roost move --to " + shell_quote(odd.native())});
    CHECK(person.wait_for("(y/n)").contains("move boss to ~/#(touch x)#{pid} $(y);%d."));
    person.type("yes\n");
    test::wait_until("the move", [&] {
        const Json boss = box.status("boss");
        return boss.at("dir") == odd.native() && boss.at("state") == "idle";
    });
    CHECK(inside(box, "boss", "pwd").out == odd.native());
}

TEST_CASE_METHOD(Asking, "an agent is not even asked about the tree that it stands in", "[limits]") {
    person->wait_for("(y/n)");
    person->press({"Escape"});
    CHECK(outcome().ends_with("code 2"));
    CHECK_THAT(inside(box, "boss", "cd /; roost stop --dry-run").out, test::has("the tree that it stands in"));
    // It may be ended before it can answer.
    box.roost({"send", "boss", "run: cd /; roost stop --force"});
    CHECK(path_taken(box.wait_for("boss", "stopped").at("worktree").get<std::string>()));
}
