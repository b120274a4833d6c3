#include "support/catch.h"
#include "support/inside.h"

using namespace roost;
using test::Sandbox;

namespace {

/// Moves the agent, and checks that its process is in its new folder and on its old conversation.
Json move_to(const Sandbox& box, const std::string& id, const std::string& target) {
    const std::string conversation = box.status(id).at("conversation");
    box.ok({"move", id, "--to", target});
    Json moved = box.wait_for(id, "idle");
    CHECK(split(read_file(fs::path(moved.at("record")) / "toy-args"), '\0') == Strings{"resume", conversation});
    CHECK(moved.at("dir") == box.tmux({"display", "-p", "-t", moved.at("pane"), "#{pane_current_path}"}));
    return moved;
}

} // namespace

TEST_CASE("a move to a new tree takes plans along and leaves work listed", "[move][carrier]") {
    const Sandbox box;
    box.make_repository();
    box.configure("setup = ['echo $ROOST_PORT >.env']");
    const std::string old = box.start_idle("a").at("worktree");
    box.sh("c . g committed; echo loose >note; mkdir -p .roost/plans/deep; echo plan >.roost/plans/deep/p.md", old);
    const std::string tree = move_to(box, "a", "new").at("worktree");
    CHECK(tree != old);
    CHECK(box.sh("cat .env", tree) == box.status("a").at("port").dump());
    CHECK(box.sh("cat g .roost/plans/deep/p.md; test ! -e note", tree) == "committed\nplan");
    CHECK(box.status("a-old").at("worktree") == old);
    CHECK(box.json({"ls"}).size() == 2);
    box.ok({"stop", "a", "--force"});
    CHECK(!path_taken(tree));
    CHECK(box.sh("cat note", old) == "loose");
}

TEST_CASE("a move into another agent's tree shares it and overwrites no plan", "[move]") {
    const Sandbox box;
    box.make_repository();
    const std::string mine = box.start_idle("a").at("worktree");
    const std::string theirs = box.start_idle("b").at("worktree");
    box.sh("mkdir -p .roost/plans; echo mine >.roost/plans/p.md", mine);
    box.sh("mkdir -p .roost/plans; echo theirs >.roost/plans/p.md", theirs);
    CHECK(move_to(box, "a", "b").at("dir") == theirs);
    CHECK(box.sh("cat .roost/plans/p.md .roost/plans/a-p.md", theirs) == "theirs\nmine");
    CHECK(move_to(box, "a", ".").at("kind") == "main");
    box.sh("git worktree add -q ../plain");
    CHECK(move_to(box, "a", "../plain").at("branch") == "plain");
    box.roost({"stop", "a", "--force", "--branch", "delete"});
    CHECK((path_taken(theirs) && path_taken(box.root / "plain/f")));
}

TEST_CASE("a move that cannot work changes nothing", "[move]") {
    const Sandbox box;
    box.make_repository();
    box.configure("[agents.once]\ncommand = ['toy', 'new', 'c']\n");
    const Json before = box.start_idle("a");
    box.start_idle("once", {"--agent", "once"});
    CHECK(box.roost({"move", "once", "--to", "new"}).err.contains("cannot resume"));
    CHECK(box.roost({"move", "a"}).status == 64);
    for (const std::string target : {"a", "./missing", "nobody"}) {
        CHECK(box.roost({"move", "a", "--to", target}).status == 1);
    }
    box.tmux({"send-keys", "-t", before.at("pane"), "-l", "half"});
    test::wait_until("the draft",
                     [&] { return box.tmux({"capture-pane", "-p", "-t", before.at("pane")}).contains("half"); });
    CHECK(box.roost({"move", "a", "--to", "new"}).status == 2);
    box.tmux({"send-keys", "-t", before.at("pane"), "C-u"});
    box.ok({"send", "a", "run: sleep 600"});
    CHECK(box.roost({"move", "a", "--to", "new"}).status == 2);
    CHECK(box.status("a").at("pane") == before.at("pane"));
    CHECK(box.json({"ls"}).size() == 2);
}

TEST_CASE("checkpoints stay with the tree that they are of", "[move]") {
    const Sandbox box;
    box.make_repository();
    box.start_idle("a");
    test::inside(box, "a", "echo old >note");
    test::wait_until("its checkpoint", [&] { return box.json({"checkpoints", "a"}).size() >= 2; });
    const fs::path tree = move_to(box, "a", "new").at("worktree");
    CHECK(box.json({"checkpoints", "a-old"}).size() >= 2);
    box.roost({"rewind", "a", "1", "--force"});
    CHECK(!path_taken(tree / "note"));
}
