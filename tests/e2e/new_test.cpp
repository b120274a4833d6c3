#include <atomic>
#include <set>

#include "support/start_box.h"

using namespace roost;
using namespace roost::test;

TEST_CASE("new cuts a tree and a branch from what is checked out", "[new]") {
    const StartBox box;
    box.sh("git switch -qc topic; c . g one; echo edit >>f");
    CHECK(box.ok({"new", "Fix the Café's login!"}) == "fix-the-cafes-login");
    const store::Tree tree = box.tree("fix-the-cafes-login");
    CHECK(tree.path == data_dir() / "worktrees/app/fix-the-cafes-login");
    CHECK(tree.base == box.sh("git rev-parse HEAD"));
    CHECK(tree.main_hint == "topic");
    CHECK(tree.owns_branch);
    CHECK(tree.admin_dir == box.sh("git rev-parse --absolute-git-dir", tree.path));
    CHECK(read_file(tree.admin_dir / "roost-token") == tree.token);
    CHECK(box.sh("git status -sb", tree.path) == "## roost/fix-the-cafes-login");
    CHECK(box.sh("git status -sb; git worktree list --porcelain | grep -c locked || true") == "## topic\n M f\n0");
}

TEST_CASE("A made-up id avoids every record and branch and folder", "[new]") {
    const StartBox box;
    box.sh("git branch roost/fix-2; mkdir -p ~/.local/share/roost/worktrees/app/fix-3");
    CHECK(box.ok({"new", "fix"}) == "fix");
    CHECK(box.ok({"new", "fix"}) == "fix-4");
    CHECK(box.ok({"new", "修复"}) == "toy");
}

TEST_CASE("Twenty starts at once all succeed with ids and ports of their own", "[new]") {
    const StartBox box;
    box.sh("touch .git/config.lock");
    std::vector<Outcome> outcomes(20);
    parallel_for(
        20, [&](std::size_t n) { outcomes[n] = box.roost({"new", "same task", "--base", "origin/main"}); }, 20);
    std::set<int> blocks;
    for (const Outcome& outcome : outcomes) {
        REQUIRE(outcome.err.empty());
        const store::Record record = store::load_record(std::string(trim(outcome.out)));
        CHECK(path_taken(record.dir / "f"));
        blocks.insert(record.port / record.ports);
    }
    CHECK(blocks.size() == 20);
}

TEST_CASE("Of several starts under one name exactly one wins", "[new]") {
    const StartBox box;
    std::atomic<int> started = 0;
    parallel_for(6, [&](std::size_t) { started += box.roost({"new", "--name", "a"}).ok() ? 1 : 0; }, 6);
    CHECK(started == 1);
    CHECK(box.sh("git status -sb", box.tree("a").path) == "## roost/a");
    box.wait_for("a", "idle");
}

TEST_CASE("Ports run out with a clear error and a finished agent's are taken last", "[new]") {
    const StartBox box;
    box.configure("port_base = 65516\n");
    box.start("a");
    box.start("b");
    box.check_refused({"third"}, "no block of 10 ports", 2);
    box.ok({"kill", "a"});
    box.start("c");
    CHECK(store::load_record("c").port == 65516);
    CHECK(box.status("a")["port"].is_null());
}

TEST_CASE("An agent runs in place where no tree is wanted or possible", "[new]") {
    const StartBox box;
    CHECK(box.status(box.ok({"new", "a", "--dir", box.bin}))["kind"] == "folder");
    CHECK(box.status(box.ok({"new", "b", "--no-worktree"}))["dir"] == box.app.string());
    CHECK(box.status(box.ok({"new", "--exec", "true"}))["kind"] == "main");
    box.configure("worktrees = false\n");
    CHECK(box.status(box.ok({"new", "d"}))["kind"] == "main");
    box.sh("git branch topic");
    CHECK(box.status(box.ok({"new", "--branch", "topic"}))["kind"] == "worktree");
    box.check_refused({"x", "--dir", box.bin, "--base", "main"}, "not in a git repository");
}

TEST_CASE("From a subfolder the agent runs in the same subfolder of its tree", "[new]") {
    const StartBox box;
    box.sh("mkdir -p lib/deep scratch; c . lib/deep/g one");
    const fs::path tree = box.start("a", {"--dir", "lib/deep"});
    CHECK(box.status("a")["dir"] == (tree / "lib/deep").string());
    CHECK(box.roost({"new", "b", "--dir", "scratch"}).err.contains("so the agent runs in"));
    CHECK(box.status("b")["dir"] == box.tree("b").path.string());
}

TEST_CASE("A worktree_root inside the repository stays out of its status", "[new]") {
    const StartBox box;
    box.configure("worktree_root = 'my [trees]/'\n");
    const fs::path first = box.start("a");
    CHECK(first == box.app / "my [trees]/a");
    CHECK(box.start("b", {"--dir", first}) == box.app / "my [trees]/b");
    CHECK(box.sh("git status --porcelain -uall").empty());
}

TEST_CASE("Contradictory flags and bad input are refused before anything is made", "[new]") {
    const StartBox box;
    for (const std::string flags :
         {"--base main --branch x", "--base main --pr 1", "--branch x --pr 1", "--pr 1 --with-changes",
          "--base main --no-worktree", "--branch x --exec", "--pr 1 --exec", "--with-changes --no-worktree"}) {
        box.check_refused(split("task " + flags, ' '), "cannot be used together", 64);
    }
    box.check_refused({"--name", "../x"}, "cannot be an agent's id", 64);
    box.check_refused({"--name", ""}, "needs a value", 64);
    box.check_refused({"--exec"}, "needs a command", 64);
    box.check_refused({"caf\xe9"}, "not UTF-8");
    box.check_refused({"x", "--dir", "nowhere"}, "cannot start in nowhere");
    write_file(box.root / "long", std::string(140'000, 'x'));
    box.check_refused({"--file", box.root / "long"}, "too long");
}

TEST_CASE("A tree that git cannot make is refused with the reason unless main is allowed", "[new]") {
    const StartBox box;
    std::string reason;
    SECTION("a filter fails") {
        box.sh("c . .gitattributes 'f filter=x'; git config filter.x.smudge false; git config filter.x.clean cat; "
               "git config filter.x.required true");
        reason = "smudge filter x failed";
    }
    SECTION("a branch is called roost") {
        box.sh("git branch roost");
        reason = "git branch -m roost";
    }
    SECTION("there is no commit") {
        box.sh("rm -rf .git; git init -q");
        reason = "has no commit to start from";
    }
    SECTION("the root cannot be made") {
        box.configure("worktree_root = '/dev/null/trees'\n");
        reason = "worktree_root";
    }
    box.check_refused({"a"}, reason);
    const std::string branches = box.sh("git branch; git worktree list");
    CHECK(box.status(box.ok({"new", "a", "--allow-main"}))["dir"] == box.app.string());
    CHECK(box.sh("git branch; git worktree list") == branches);
}

TEST_CASE("A name used again gets its branch and tree back and keeps its history", "[new]") {
    const StartBox box;
    const fs::path tree = box.start("a", {"first"});
    const store::Tree first = box.tree("a");
    box.sh("c . g work; echo staged >s; git add s; echo draft >notes", tree);
    box.check_refused({"--name", "a"}, "an agent called a exists");
    box.ok({"kill", "a"});
    box.check_refused({"--name", "a", "--no-worktree"}, "still has its tree");
    box.sh("c . h later");
    box.check_refused({"--name", "a", "--base", "main"}, "exists already");
    std::string left = "A  s\n?? notes";
    SECTION("the tree is there") {}
    SECTION("the record is gone") {
        fs::remove_all(store::record_dir("a"));
    }
    SECTION("the folder was deleted") {
        fs::remove_all(tree);
        left = "A  s";
    }
    SECTION("git removed the tree") {
        box.sh("git worktree remove --force " + tree.string());
        left = "";
    }
    const bool had_record = store::find_record("a").has_value();
    CHECK(box.start("a", {"second"}) == tree);
    CHECK(box.sh("git status --porcelain", tree) == left);
    CHECK(read_file(tree / "g") == "work\n");
    CHECK(box.wait_for("a", "idle")["task"] == "second");
    CHECK(read_file(box.tree("a").admin_dir / "roost-token") == box.tree("a").token);
    if (had_record) {
        CHECK(box.tree("a").base == first.base);
        CHECK(box.status("a")["port"] == 20000);
        CHECK(box.sh("jq -r .task earlier/*/meta.json", store::record_dir("a")) == "first");
    }
}

TEST_CASE("A failed start under an old name leaves the old agent as it was", "[new]") {
    const StartBox box;
    const fs::path tree = box.start("a", {"first"});
    box.sh("echo draft >notes", tree);
    box.ok({"kill", "a"});
    box.sh(
        "d=~/.config/roost/hooks/session_start; mkdir -p $d; printf '#!/bin/sh\\nexit 1' >$d/sync-no; chmod +x $d/*");
    box.check_refused({"second", "--name", "a"}, "sync-no");
    CHECK(box.status("a")["task"] == "first");
    CHECK(path_taken(tree / "notes"));
}

TEST_CASE("Resume makes a deleted tree again unless it is locked or its branch is gone", "[new]") {
    const StartBox box;
    box.sh("echo key >.env");
    box.configure("copy = ['.env']\n");
    const fs::path tree = box.start("a");
    box.sh("c . g work", tree);
    box.ok({"kill", "a"});
    box.sh("git worktree lock " + tree.string() + "; rm -r " + tree.string());
    CHECK(box.roost({"resume", "a"}).err.contains("missing, and locked"));
    box.sh("git worktree unlock " + tree.string());
    box.ok({"resume", "a"});
    CHECK(box.sh("cat g .env; git status -sb", tree) == "work\nkey\n## roost/a");
    box.ok({"kill", "a"});
    box.sh("git worktree remove --force " + tree.string() + "; git branch -D roost/a");
    CHECK(box.roost({"resume", "a"}).err.contains("so is its branch"));
}

TEST_CASE("Ctrl-C during a checkout or a setup removes what was made", "[new]") {
    const StartBox box;
    bool at_terminal = true;
    SECTION("checkout") {
        box.sh("c . .gitattributes 'f filter=x'; git config filter.x.smudge ': >~/reached; exec sleep 99'");
    }
    SECTION("setup") {
        box.configure("setup = ['sleep 99 &', 'touch made ~/reached; sleep 99']\n");
        at_terminal = false;
    }
    const std::string before = box.footprint();
    CHECK(box.signal_start({"a"}, SIGINT, at_terminal) == 1);
    CHECK(box.footprint() == before);
}

TEST_CASE("A start that was killed blocks no name and leaves no junk", "[new]") {
    const StartBox box;
    box.sh("echo key >.env; c . .gitattributes 'f filter=x'");
    SECTION("in the checkout") {
        box.sh("git config filter.x.smudge 'touch ~/reached; sleep 99'");
    }
    SECTION("in the setup") {
        box.configure("copy = ['.env']\nsetup = 'touch ~/reached; sleep 99'\n");
    }
    box.signal_start({"a"}, SIGKILL, true);
    box.sh("git config filter.x.smudge cat");
    box.configure("");
    CHECK(box.ok({"new", "a"}) == "a");
    CHECK(box.sh("git status -sb --ignored; ls -A ..; git worktree list | wc -l", box.tree("a").path) ==
          "## roost/a\na\n2");
}

TEST_CASE("Work done in the tree of a killed start is kept", "[new]") {
    const StartBox box;
    box.configure("setup = 'touch ~/reached; sleep 99'\n");
    box.signal_start({"a"}, SIGKILL);
    box.sh("echo mine >.env", data_dir() / "worktrees/app/a");
    box.ok({"new", "--exec", "true"});
    CHECK(box.status("a")["state"] == "stopped");
    box.configure("setup = 'echo set up >>.env'\n");
    SECTION("by its name") {
        box.start("a");
    }
    SECTION("by a resume") {
        box.ok({"resume", "a"});
    }
    CHECK(read_file(box.tree("a").path / ".env") == "mine\nset up\n");
    CHECK(read_file(box.tree("a").admin_dir / "roost-token") == box.tree("a").token);
}

TEST_CASE("A task is not typed at a shell that only stands in for an agent", "[new]") {
    const StartBox box;
    box.configure("agent = ''");
    const Outcome outcome = box.roost({"new", "--json", "--name", "a", "touch prose"});
    CHECK(outcome.err.contains("the task was not run"));
    const fs::path tree = string_at(parse_json(outcome.out, outcome.err), "worktree");
    box.wait_for("a", "idle");
    box.ok({"send", "a", "touch sent"});
    wait_until("the shell", [&] { return path_taken(tree / "sent"); });
    CHECK(!path_taken(tree / "prose"));
}
