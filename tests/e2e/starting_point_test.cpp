#include "support/github.h"
#include "support/start_box.h"

using namespace roost;
using namespace roost::test;

namespace {

/// Pushes one new commit from another clone, and returns it.
std::string push_elsewhere(const StartBox& box, const std::string& ref) {
    return box.sh("[ -e other ] || git clone -q origin other; c other g '" + ref +
                      "'; git -C other push -q origin HEAD:" + ref + "; git -C other rev-parse HEAD",
                  box.root);
}

} // namespace

TEST_CASE("A base is a flag or a key and is never tracked", "[new]") {
    const StartBox box;
    const std::string first = box.sh("git tag -am v1 v1; git rev-parse HEAD");
    box.sh("git config branch.autoSetupMerge always; git push -q origin HEAD:rel-1.0.x; c . g later");
    box.start("a", {"--base", "origin/main"});
    box.start("b", {"--base", "rel-1.0.x"});
    box.configure("base = 'v1'\n");
    box.start("c");
    box.start("d", {"--base", "HEAD"});
    for (const char* id : {"a", "b", "c"}) {
        CHECK(box.tree(id).base == first);
    }
    CHECK(box.tree("d").base != first);
    CHECK_FALSE(box.sh("git config --list").contains("branch.roost"));
    box.check_refused({"--base", "nothing"}, "names no commit");
    box.check_refused({"--base=--all"}, "names no commit");
}

TEST_CASE("A fetch starts from origin's main branch and only warns if it fails", "[new]") {
    const StartBox box;
    const std::string mine = box.sh("git switch -qc topic; c . h mine; git rev-parse HEAD");
    const std::string pushed = push_elsewhere(box, "main");
    box.start("a", {"--fetch"});
    CHECK(box.tree("a").base == pushed);
    CHECK(box.sh("git rev-parse HEAD; git rev-list --count main") == mine + "\n1");
    box.configure("fetch = true\n");
    box.start("b", {"--base", "topic"});
    CHECK(box.tree("b").base == mine);
    box.sh("mv ../origin ../away");
    CHECK(box.roost({"new", "c"}).err.contains("warning: cannot fetch main"));
    CHECK(box.tree("c").base == pushed);
}

TEST_CASE("A branch is taken as it stands or fetched and is never roost's to delete", "[new]") {
    const StartBox box;
    const std::string local = box.sh("git branch feat/x; git tag feat/x; git rev-parse HEAD");
    push_elsewhere(box, "refs/heads/feat/x");
    const std::string remote = push_elsewhere(box, "refs/heads/theirs");
    CHECK(box.ok({"new", "--branch", "origin/feat/x"}) == "feat-x");
    CHECK(box.sh("git rev-parse HEAD; git symbolic-ref HEAD", box.tree("feat-x").path) ==
          local + "\nrefs/heads/feat/x");
    CHECK(box.sh("git rev-parse HEAD @{u}", box.start("b", {"--branch", "theirs"})) == remote + "\n" + remote);
    CHECK_FALSE(box.tree("b").owns_branch);
    CHECK_FALSE(box.tree("feat-x").owns_branch);
    box.check_refused({"--branch", "main"}, "checked out in " + box.app.string());
    box.check_refused({"--branch", "theirs"}, "worktrees/app/b");
    box.check_refused({"--branch", "missing"}, "no branch missing");
    box.check_refused({"--branch", "a*"}, "cannot be a branch's name", 64);
}

TEST_CASE("A failed start removes a branch only if it made it", "[new]") {
    const StartBox box;
    box.sh("git branch mine; git branch roost/old");
    push_elsewhere(box, "refs/heads/theirs");
    box.configure("setup = 'false'\n");
    box.check_refused({"--branch", "mine"}, "setup command");
    box.check_refused({"--branch", "theirs"}, "setup command");
    box.check_refused({"--name", "old"}, "setup command");
}

TEST_CASE("A request goes under its head's name and moves no branch", "[new]") {
    const StartBox box;
    GitHub github(box);
    const std::string head = push_elsewhere(box, "refs/pull/7/head");
    github.set(7, "fix", {{"headRefOid", head}});
    std::string branch = "pr-7";
    SECTION("the name is free") {
        box.sh("git -C ../other push -q origin HEAD:fix");
        branch = "fix";
    }
    SECTION("its branch is behind") {
        box.sh("git branch fix");
    }
    SECTION("its branch is checked out") {
        box.sh("git switch -qc fix");
    }
    SECTION("its branch has other commits") {
        box.sh("git switch -qc fix; c . h mine; git switch -q main");
        box.check_refused({"--pr", "7"}, "1 commit that request #7 lacks");
        return;
    }
    const std::string before = box.sh("git branch --list fix -v");
    CHECK(box.ok({"new", "--pr", "7"}) == "pr-7");
    CHECK(box.sh("git rev-parse HEAD; git branch --show-current", box.tree("pr-7").path) == head + "\n" + branch);
    CHECK(box.sh("git rev-parse -q --verify @{u} || true", box.tree("pr-7").path) == (branch == "fix" ? head : ""));
    CHECK(store::load_record("pr-7").request == 7);
    CHECK_FALSE(box.tree("pr-7").stranger);
    CHECK((before.empty() || box.sh("git branch --list fix -v") == before));
    CHECK(box.sh("git for-each-ref refs/roost-fetch").empty());
}

TEST_CASE("A fork's request needs a yes and stays a stranger's", "[new]") {
    const StartBox box;
    GitHub github(box);
    github.set(8, "main", {{"headRefOid", push_elsewhere(box, "refs/pull/8/head")}, {"isCrossRepository", true}});
    box.configure("setup = 'touch ~/ran'\n");
    box.check_refused({"--pr", "8"}, "comes from a fork", 2);
    CHECK_FALSE(path_taken(box.home / "ran"));
    const Terminal terminal(box, {"roost", "new", "--pr", "8", "--dir", box.app});
    terminal.wait_for("[y/N]");
    terminal.press({"y", "Enter"});
    terminal.wait_for("\npr-8");
    CHECK(box.tree("pr-8").branch == "pr-8");
    CHECK(box.tree("pr-8").stranger);
    box.start("child", {"--dir", box.tree("pr-8").path});
    CHECK(box.tree("child").stranger);
    box.start("forced", {"--pr", "8", "--force"});
    CHECK(box.tree("forced").branch == "pr-8-2");
}

TEST_CASE("The tree equals git's own in every kind of repository", "[new]") {
    const StartBox box;
    box.sh("mkdir in out; c . in/g one; c . out/h two; ln -s f l; chmod +x f; git add .; git commit -qm more; git push "
           "-q\n"
           "git -C ../origin config uploadpack.allowFilter true");
    const std::string fill =
        "; git --git-dir=app/.git fast-export main | git -C r fast-import --quiet; git -C r reset -q --hard";
    std::map<std::string, std::string> kinds{
        {"sha256", "git init -q --object-format=sha256 r" + fill},
        {"shallow", "git clone -q --depth 1 file://$PWD/origin r"},
        {"partial", "git clone -q --filter=blob:none --no-checkout file://$PWD/origin r"},
        {"sparse", "git clone -q origin r; git -C r sparse-checkout set --sparse-index in"},
        {"split", "git clone -q -c core.splitIndex=true origin r"},
        {"lfs",
         "git clone -q origin r; cd r; git lfs install --local; git lfs track '*.bin'; git add .; c . x.bin big"},
        {"submodule", "git clone -q origin r; cd r; git submodule -q add ../origin sm; git commit -qm sm; "
                      "git config submodule.recurse true"},
        {"inside-submodule", "git init -q top; git -C top submodule -q add $PWD/origin sm; ln -s top/sm r"},
        {"separate-git-dir", "git clone -q --separate-git-dir=$PWD/store origin r"},
        {"bare", "git clone -q --bare origin r"},
        {"bare-with-trees",
         "git clone -q --bare origin p/.bare; git -C p/.bare worktree add -q ../main; ln -s p/main r"},
        {"newline", "git clone -q origin $'a\\n#(x);\"'; ln -s $'a\\n#(x);\"' r"}};
    if (run({.argv = {"git", "init", "-q", "--ref-format=reftable", box.root / "probe"}}).ok()) {
        kinds["reftable"] = "git init -q --ref-format=reftable r" + fill;
    } else {
        WARN("this git is too old for reftable, so that kind is skipped");
    }
    for (const auto& [kind, recipe] : kinds) {
        INFO(kind);
        const fs::path folder = box.root / kind;
        box.sh("mkdir " + kind + "; cd " + kind + "; ln -s ../origin ../app .; " + recipe, box.root);
        box.check_equals_gits(box.start(kind, {"--dir", folder / "r"}), folder / "r");
        CHECK(box.tree(kind).main_hint == "main");
        box.ok({"kill", kind});
    }
    CHECK(store::load_record("inside-submodule").project == box.root / "inside-submodule/top/sm");
}

TEST_CASE("The checkout's own post-checkout hook runs and may fail", "[new]") {
    const StartBox box;
    box.sh(R"(mkdir -p scratch/hooks; git config core.hooksPath scratch/hooks
              echo 'echo "$* $(ls) ${GIT_DIR-none}" >~/hooked; echo broke >&2; exit 3' >scratch/hooks/post-checkout
              chmod +x scratch/hooks/post-checkout)");
    CHECK(box.roost({"new", "a"}).err.contains("hook failed, though the tree is complete: broke"));
    CHECK(read_file(box.home / "hooked") == std::string(40, '0') + " " + box.tree("a").base + " 1 f none\n");
    box.sh("git config core.hooksPath /dev/null");
    CHECK(box.roost({"new", "b"}).err.empty());
}

TEST_CASE("Inherited git variables steer neither the start nor the setup", "[new]") {
    const StartBox box;
    box.configure("setup = 'git branch --show-current >~/seen'\n");
    box.sh("GIT_DIR=$PWD/.git GIT_WORK_TREE=$PWD GIT_INDEX_FILE=$PWD/.git/index roost new a");
    CHECK(read_file(box.home / "seen") == "roost/a\n");
    box.check_equals_gits(box.tree("a").path, box.app);
}
