#include "roost/util/format.h"
#include "roost/workspace/snapshot.h"
#include "roost/workspace/trash.h"
#include "roost/workspace/tree_check.h"
#include "roost/workspace/tree_users.h"
#include "support/catch.h"
#include "support/removal.h"

namespace roost::test {
namespace {

void land(const RemovalBox& box, const std::string& id) {
    box.play("c " + box.tree(id).string() + " " + id + ".txt x; squash roost/" + id);
}

TEST_CASE("sweep takes landed agents that rest and leaves the others", "[removal][carrier]") {
    const RemovalBox box;
    for (const char* id : {"idle", "parked", "pinned", "busy", "dirty", "watched", "fresh"}) {
        box.start_idle(id);
    }
    box.finished("done");
    for (const char* id : {"idle", "parked", "pinned", "busy", "dirty", "watched", "done"}) {
        land(box, id);
    }
    box.play("git -C " + box.tree("fresh").string() + " merge -q main");
    box.ok({"park", "parked"});
    box.ok({"pin", "pinned"});
    box.ok({"emit", "working", "--id", "busy"});
    box.wait_for("busy", "working");
    write_file(box.tree("dirty") / "notes", "x");
    const Terminal terminal(box, {"roost", "attach", "watched"});
    terminal.wait_for("answer 1");

    const Outcome unasked = box.roost({"sweep"});
    CHECK(unasked.status == 2);
    CHECK_THAT(unasked.out, has("landed on main (squash)"));
    CHECK(box.json({"sweep", "--dry-run"}).size() == 4);
    CHECK(box.json({"ls"}).size() == 8);

    const Outcome swept = box.roost({"sweep", "--force"});
    CHECK(swept.status == 0);
    CHECK_THAT(swept.out, has("kept dirty and its tree: 1 uncommitted file (notes)"));
    CHECK_THAT(swept.err, has("roost undo"));
    CHECK(box.play("git for-each-ref --format='%(refname:lstrip=3)' refs/heads/roost | xargs") ==
          "busy dirty fresh pinned watched");
    CHECK(box.json({"ls"}).size() == 5);
    CHECK(box.status("dirty")["state"] == "idle");

    CHECK(box.json({"undo"}).size() == 3);
    box.ok({"resume", "idle"});
    box.wait_for("idle", "idle");
    CHECK(box.json({"trash"}).empty());
}

TEST_CASE("sweep asks once at a terminal and checks again after the answer", "[removal]") {
    const RemovalBox box;
    for (const char* id : {"a", "edited", "hidden", "moved", "pinned"}) {
        box.finished(id);
        land(box, id);
    }
    const Terminal terminal(box, {"roost", "sweep"});
    terminal.wait_for("Remove 5 agents? [y/N]");
    box.sh("git update-index --assume-unchanged f; echo x >>f", box.tree("hidden"));
    write_file(box.tree("edited") / "late", "x");
    box.play("c " + box.tree("moved").string() + " more x");
    box.ok({"pin", "pinned"});
    terminal.press({"y", "Enter"});
    const std::string screen = terminal.wait_for("Removed 1 agent.");
    CHECK_THAT(screen, has("1 uncommitted file (late)") && has("has moved since") && has("it is pinned"));
    CHECK_THAT(screen, has("(f) hidden"));
    CHECK(box.json({"ls"}).size() == 4);
}

TEST_CASE("sweep goes on offline and remembers what a fetch found gone", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    box.finished("b");
    land(box, "b");
    box.play("c $W g x; git push -q origin roost/a; git -C ../origin branch -qD roost/a");
    CHECK(box.json({"sweep", "--dry-run", "--no-fetch"}).size() == 1);
    CHECK(box.json({"sweep", "--dry-run"}).size() == 2);
    box.play("mv ../origin ../away");
    const Outcome swept = box.roost({"sweep", "--force"});
    CHECK_THAT(swept.err, has("offline"));
    CHECK_THAT(swept.out, has("kept roost/a: 1 commit is on no other branch"));
    CHECK_FALSE(box.has_branch("roost/b"));
}

TEST_CASE("clear takes finished agents and keeps unlanded branches", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    box.finished("landed");
    box.start_idle("idle");
    box.wait_for(box.ok({"new", "--name", "folder", "--dir", box.home, "exit: 3"}), "failed");
    land(box, "landed");
    land(box, "idle");
    box.play("c $W g x");
    Json fates;
    for (const Json& row : box.json({"clear", "--force"})) {
        fates[row["id"].get<std::string>()] = {row["worktree"], row["branch"]};
    }
    CHECK(fates == R"({"a": ["removed", "kept"], "landed": ["removed", "removed"], "folder": [null, null]})"_json);
    CHECK(box.json({"ls"}).size() == 1);
    box.ok({"undo", "fold"});
    CHECK(box.status("folder")["exit"] == 3);
}

TEST_CASE("stop ends the agent and does as it is told", "[removal][carrier]") {
    const RemovalBox box;
    box.start_idle("a");
    const fs::path tree = box.tree("a");
    SECTION("nothing without a terminal") {
        CHECK(box.roost({"stop", "a"}).status == 2);
        CHECK(box.status("a")["state"] == "idle");
    }
    SECTION("the defaults with --force and the rest later") {
        box.ok({"stop", "a", "--force"});
        CHECK(box.status("a")["state"] == "stopped");
        CHECK_FALSE(path_taken(tree));
        CHECK(box.has_branch("roost/a"));
        box.ok({"stop", "a", "--branch", "delete", "--delete"});
        CHECK_FALSE(box.has_record("a"));
        box.ok({"undo", "a"});
        CHECK(box.play("git -C $W branch --show-current") == "roost/a");
        CHECK(box.has_record("a"));
    }
    SECTION("keeps the tree if asked") {
        box.ok({"stop", "a", "--worktree", "keep"});
        CHECK(box.status("a")["state"] == "stopped");
        CHECK(path_taken(tree));
    }
    SECTION("asks at a terminal") {
        const Terminal terminal(box, {"roost", "stop", "a"});
        terminal.wait_for("Remove the tree of a? [Y/n]");
        terminal.press({"Enter"});
        terminal.wait_for("Delete the branch roost/a? [y/N]");
        terminal.press({"y", "Enter"});
        terminal.wait_for("roost undo");
        CHECK_FALSE(box.has_branch("roost/a"));
    }
    SECTION("from its own pane keeps its tree") {
        box.ok({"new", "--name", "self", "run: cd /; roost stop --force --delete"});
        box.wait_for("self", "stopped");
        CHECK(path_taken(box.tree("self") / "f"));
    }
    SECTION("from its own pane is not cut off") {
        box.ok({"new", "--name", "self", "--dir", box.home, "run: roost stop --delete"});
        wait_until("the record to go", [&] { return box.json({"trash"}).size() == 1; });
        CHECK_FALSE(box.has_record("self"));
    }
}

TEST_CASE("undo brings back every byte and commit after space was freed and git collected", "[removal]") {
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    const std::string strays = box.play(R"(
        cd $W; mkdir -p d/e scratch/cache node_modules/p; echo 'crlf text eol=crlf' >.gitattributes; printf 'a\r\n' >crlf
        printf 'a\n' >lf; echo 'lf text eol=crlf' >>.gitattributes; echo x >d/e/$'odd\n"\xff'; echo x >run; chmod +x run
        echo x >private; chmod 600 private; ln -s f link; git add . 2>&-; git commit -qm first; git rev-parse HEAD
        git commit -q --amend -m second; git switch -q --detach; c . g x; git rev-parse HEAD; git switch -q roost/a
        git update-ref refs/worktree/keep $(git commit-tree -m private HEAD^{tree}); git rev-parse refs/worktree/keep
        echo key >.env; echo note >scratch/note; echo lib >node_modules/p/lib; chmod a-w node_modules/p
        echo 'Signature: 8a477f597d28d172789f06886806bc55' >scratch/cache/CACHEDIR.TAG
        git push -qu origin roost/a; cd - >/dev/null; squash)");
    auto before = read_tree(tree);
    std::erase_if(before,
                  [](const auto& file) { return file.first.contains("node_modules") || file.first.contains("cache"); });

    CHECK_THAT(box.ok({"sweep", "--force"}), has("2 ignored files (.env, scratch/) went to the trash"));
    CHECK(box.play("git config --get-regexp roost/a || git worktree list | wc -l") == "1");
    const fs::path trashed = box.json({"trash"})[0]["files"];
    wait_until("space to be freed in the background",
               [&] { return !path_taken(trashed / "f") && !path_taken(trashed / "run"); });
    CHECK_FALSE(path_taken(trashed / "node_modules"));
    CHECK(read_file(trashed / ".env") == "key\n");
    box.play("git push -q origin :roost/a");
    box.collect_garbage();

    CHECK(box.ok({"undo"}) == "brought back a");
    CHECK(read_tree(tree) == before);
    CHECK(
        box.play("git -C $W status --porcelain; git config branch.roost/a.remote; git for-each-ref refs/roost-saved") ==
        "origin");
    CHECK(box.play("git cat-file --batch-check <<<'" + strays + "' | grep -c commit") == "3");
    CHECK(box.roost({"undo"}).status == 1);
}

TEST_CASE("undo overwrites nothing that has taken a name", "[removal]") {
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    land(box, "a");
    box.ok({"sweep", "--force"});
    const auto [take, give_back] = GENERATE(table<std::string, std::string>({
        {"git branch roost/a origin/main", "git branch -m roost/a other"},
        {"mkdir $W; echo mine >$W/f", "grep -q mine $W/f; rm -r $W"},
        {"roost new --name a --no-worktree --allow-main task", "roost stop a --force --delete"},
    }));
    box.play(take);
    const Outcome refused = box.roost({"undo", "a"});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err, has("cannot bring back a"));
    const std::string entry = box.json({"trash"}).at(0)["entry"];
    box.play(give_back);
    CHECK_THAT(refused.err, has("roost undo " + entry));
    box.ok({"undo", entry});
    CHECK(read_file(tree / "a.txt") == "x\n");
}

TEST_CASE("undo leaves a branch that has moved where it is", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    box.ok({"stop", "a", "--force"});
    const std::string moved = box.play("c . h y; git branch -f roost/a; git rev-parse roost/a");
    CHECK_THAT(box.roost({"undo"}).err, has("detached"));
    CHECK(box.play("git -C $W status --porcelain; git rev-parse roost/a") == moved);
}

TEST_CASE("Files expire from the trash but commits stay until a purge", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    const std::string tip =
        box.play("c $W g x; c $W g y; squash; echo key >$W/.env; git init -q $W/node_modules/r; git rev-parse roost/a");
    box.ok({"sweep", "--force"});
    CHECK_THAT(box.ok({"trash"}), has("in 29d") && has("tree, branch, record"));
    const fs::path files = box.json({"trash"})[0]["files"];
    workspace::TrashEntry entry = workspace::list_trash().at(0);
    entry.time -= Duration(24h * 31).count();
    box.configure("retention_days = 0\n");
    workspace::write_entry(entry);
    box.tidy();
    CHECK(path_taken(files / ".env"));

    box.configure("");
    box.ok({"daemon", "stop"});
    box.ok({"ls"});
    wait_until("the daemon to expire it", [&] { return !path_taken(entry.trashed_record()); });
    CHECK_FALSE(path_taken(files / ".env"));
    CHECK(path_taken(files / "node_modules/r/.git/HEAD"));
    box.collect_garbage();
    box.ok({"undo", "a"});
    CHECK(box.play("git rev-parse roost/a") == tip);

    CHECK(box.roost({"trash", "--purge"}).status == 2);
    CHECK(box.json({"trash"}).size() == 1);
    box.ok({"trash", "--purge", "--force"});
    CHECK(box.play("git for-each-ref refs/roost-saved").empty());
    CHECK(list_dir(workspace::trash_dir()).empty());
}

TEST_CASE("Uncommitted work keeps a tree unless a saved commit holds exactly that", "[removal]") {
    const RemovalBox box;
    const git::Git git(box.finished("a"));
    box.play("c $W g x; echo staged >>$W/g; git -C $W add g; echo more >>$W/g; echo new >$W/n; rm $W/f");
    const store::Record record = store::load_record("a");
    const workspace::Inspection how{
        .saved_work = workspace::commit_snapshot(git, workspace::take_snapshot(git, *record.tree), "work")};
    const workspace::TreeContents contents = workspace::inspect_tree(record, how);
    CHECK_FALSE(contents.obstacle);
    CHECK(git.output({"show", contents.staged + ":g"}) == "x\nstaged\n");
    box.play("echo later >>$W/n");
    CHECK(workspace::inspect_tree(record, how).obstacle);
}

TEST_CASE("A tmux hook in a tree is waited for and a pane there is not", "[removal]") {
    const RemovalBox box;
    box.start_tmux();
    const fs::path tree = make_private_dir(box.root / "tree");
    const auto user = [&] { return workspace::find_tree_users({tree}, {})[0]; };
    box.sh("mkfifo ~/gate");
    box.tmux({"run-shell", "-b", formatted("cd {}; cat ~/gate; :", shell_quote(tree.native()))});
    wait_until("the hook", [&] { return user().has_value(); });
    CHECK(user()->passing);
    box.tmux({"new-session", "-d", "-c", tree, "cat"});
    wait_until("the pane to count", [&] { return !user()->passing; });
    box.sh(": >~/gate");
}

TEST_CASE("What is written after the last check stays in the trash", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    land(box, "a");
    // git calls this hook as the commits are saved.
    box.play(R"(H=$PWD/.git/hooks/reference-transaction
                echo "#!/bin/sh
                grep -q roost-saved || exit 0
                rm $H; echo late >$W/f; echo new >$W/n" >$H; chmod +x $H)");
    CHECK(box.row({"sweep"})["worktree"] == "removed");
    box.tidy();
    box.ok({"undo"});
    CHECK(box.play("cat $W/f $W/n $W/a.txt") == "late\nnew\nx");
}

TEST_CASE("Removal and undo work in unusual repositories", "[removal]") {
    const std::string setup = GENERATE(
        "git config --global safe.bareRepository explicit; git remote set-url origin ../origin",
        "git config core.logAllRefUpdates false", "git config core.splitIndex true", "git config core.autocrlf true",
        "git config log.showSignature true; git config log.date iso; git config diff.renames copies",
        "git config filter.rot.clean 'tr a-m n-z'; git config filter.rot.smudge 'tr n-z a-m'; c . .gitattributes '*.up "
        "filter=rot'; c . x.up abc",
        "git init -q --separate-git-dir ../store",
        "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm base");
    INFO(setup);
    const RemovalBox box;
    box.play(setup);
    const fs::path tree = box.finished("a");
    land(box, "a");
    const auto before = read_tree(tree);
    const Outcome swept = box.roost({"sweep", "--force"});
    CHECK_THAT(swept.err, !has("warning"));
    CHECK_FALSE(box.has_branch("roost/a"));
    box.tidy();
    box.ok({"undo"});
    CHECK(read_tree(tree) == before);
    CHECK(box.play("git -C $W status --porcelain").empty());
}

TEST_CASE("sweep knows a renamed branch by its content and leaves it", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    box.play("c $W g x; git -C $W branch -m mine; squash mine");
    CHECK(box.row({"sweep"})["worktree"] == "removed");
    CHECK(box.has_branch("mine"));
}

TEST_CASE("History costs as many git calls for many agents as for one", "[removal]") {
    const RemovalBox box;
    const auto calls_to_sweep = [&](const Strings& ids) {
        for (const std::string& id : ids) {
            box.finished(id);
            land(box, id);
        }
        return box.play("rm -f ../trace; GIT_TRACE=$PWD/../trace roost sweep --force --no-fetch >/dev/null; "
                        "grep 'built-in' ../trace | grep -vc -e ' status ' -e ' ls-files '");
    };
    CHECK(calls_to_sweep({"a"}) == calls_to_sweep({"b", "c", "d", "e"}));
    CHECK(box.json({"ls"}).empty());
}

} // namespace
} // namespace roost::test
