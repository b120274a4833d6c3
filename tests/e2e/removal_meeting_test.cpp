// Where removal meets other features.

#include "roost/store/record.h"
#include "support/catch.h"
#include "support/removal.h"

namespace roost::test {

TEST_CASE("Uncommitted work keeps the record of a tree that was to stay anyway", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    const Strings forget{"stop", "a", "--worktree", "keep", "--delete"};
    box.play("echo x >$W/new");
    CHECK_THAT(box.row(forget)["kept"].dump(), has("1 uncommitted file (new)"));
    CHECK(box.has_record("a"));
    box.play("rm $W/new");
    CHECK(box.row(forget)["record"] == "removed");
    CHECK(path_taken(box.tree("a")));
}

TEST_CASE("sweep knows work that landed from a branch that the agent made", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    SECTION("at once or after a commit") {
        box.play(GENERATE(as<std::string>(), "", "c $W g x; ") + "git -C $W switch -qc mine; c $W g y; squash mine");
        const Json row = box.row({"sweep"});
        CHECK(row["reason"] == "landed on main (squash)");
        CHECK(row["branch"] == "removed");
        CHECK(box.has_branch("mine"));
    }
    SECTION("but not if it left commits behind") {
        box.play("c $W g x; git -C $W switch -qc mine main; c $W h y; squash mine");
        CHECK(box.row({"sweep"}).is_null());
    }
    SECTION("nor if it has only branched off a newer main") {
        box.play("c . h y; git -C $W switch -qc mine main");
        CHECK(box.row({"sweep"}).is_null());
    }
}

TEST_CASE("sweep leaves a child whose parent's tree stays", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    store::Record child = store::load_record("a");
    child.id = "child";
    child.shares_tree = true;
    store::save_record(child);
    box.play("c $W g x; squash; echo more >>$W/g");
    CHECK(box.row({"sweep"}, "child")["record"] == "kept");
    box.play("git -C $W checkout -q g");
    CHECK(box.row({"sweep"})["worktree"] == "removed");
    CHECK(box.json({"ls"}).empty());
}

TEST_CASE("The commits of a branch that is used again are swept when they land", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    box.play("c $W g x; roost clear --force; c . h y");
    box.finished("a");
    box.play("squash");
    CHECK(box.row({"sweep"})["branch"] == "removed");
}

TEST_CASE("A copy keeps a tree if it was edited there and not if its source was", "[removal]") {
    const RemovalBox box;
    box.configure("copy = ['plan']");
    box.play("echo first >plan; touch -d yesterday plan");
    box.finished("a");
    box.finished("b");
    box.play("echo second >plan; echo done >>$W/plan");
    CHECK(box.row({"stop", "a"})["worktree"] == "kept");
    CHECK(box.row({"stop", "b"}, "b")["trashed"] == Json::array({"plan"}));
}

TEST_CASE("An earlier tree that undo brings back is the agent's own again", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    box.play("echo key >$W/.env; roost stop a --force; roost resume a; roost stop a --force");
    box.ok({"undo", box.json({"trash"}).at(0).at("entry")});
    CHECK(box.play("cat $W/.env") == "key");
    box.ok({"resume", "a"});
    CHECK(box.row({"stop", "a"})["worktree"] == "removed");
}

TEST_CASE("A folder whose only tracked file is a link is not disposable", "[removal]") {
    const RemovalBox box;
    box.play("mkdir node_modules; ln -s .. node_modules/self; git add -f node_modules; git commit -qm link");
    box.finished("a");
    box.ok({"clear", "--force"});
    box.tidy();
    box.ok({"undo"});
    CHECK(box.play("git -C $W status --porcelain; readlink $W/node_modules/self") == "..");
}

TEST_CASE("Nothing expires while a project's retention waits to be allowed", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    box.ok({"clear", "--force"});
    CHECK(!box.json({"trash"}).at(0).at("expires").is_null());
    box.play("mkdir -p .roost; echo 'retention_days = 365' >.roost/config.toml");
    CHECK(box.json({"trash"}).at(0).at("expires").is_null());
}

TEST_CASE("A damaged record hinders no removal and can itself be removed", "[removal]") {
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    box.finished("b");
    const fs::path meta = store::record_dir("a") / "meta.json";
    write_file(meta, "{ torn");
    CHECK(box.row({"clear"}, "b")["record"] == "removed");
    CHECK(box.row({"stop", "a", "--delete"})["record"] == "removed");
    CHECK((path_taken(tree) && box.has_branch("roost/a") && !path_taken(meta)));
    box.ok({"undo"});
    CHECK(read_file(meta) == "{ torn");
}

} // namespace roost::test
