#include <csignal>
#include <sys/wait.h>

#include "support/catch.h"
#include "support/review.h"

using namespace roost;
using namespace roost::test;

namespace {

struct Landed {
    int status;
    Json rows;
    Strings results;
};

Landed land(const Sandbox& box, Strings args) {
    args.insert(args.begin(), {"land", "--json"});
    const Outcome outcome = box.roost(args);
    Landed landed{outcome.status, parse_json(outcome.out, outcome.err), {}};
    for (const Json& row : landed.rows) {
        landed.results.push_back(row.at("result"));
    }
    return landed;
}

std::string subjects(const Sandbox& box) {
    return box.sh("git log --reverse --format=%s origin/main..main | paste -sd ' '");
}

} // namespace

TEST_CASE("Land rebases and checks each in turn and hands failures back and goes on", "[review]") {
    const ReviewSandbox box;
    box.sh("echo key >.env");
    box.configure("copy = ['.env']\ncheck = '''git rev-parse HEAD >>~/checked; touch junk; test -e .env && "
                  "if test -e one -a -e bad; then echo one with bad; exit 3; fi'''");
    box.sh("c . one first; sed -i 1s/.*/a/ f; git commit -qam second", box.start("a"));
    box.sh("sed -i 1s/.*/b/ f; git commit -qam clash", box.start("b"));
    box.sh("c . bad fails", box.start("c"));
    box.sh("export GIT_AUTHOR_NAME=Agent GIT_AUTHOR_DATE='1000000000 +0530'; sed -i 4s/.*/d/ f; git commit -qam last",
           box.start("d"));
    box.start("fresh");
    box.ok({"kill", "b"});
    box.ok({"park", "c"});
    const std::string branches = "git rev-parse roost/b roost/c origin/main; git ls-remote origin";
    const std::string before = box.sh(branches);

    const Landed imagined = land(box, {"--all", "--dry-run"});
    CHECK(imagined.results == Strings{"would_land", "conflict", "would_land", "would_land", "nothing"});
    CHECK(subjects(box).empty());
    CHECK(box.turns_of("b").empty());

    const Landed landed = land(box, {"--all"});
    CHECK(landed.status == 1);
    CHECK(landed.results == Strings{"landed", "conflict", "check_failed", "landed", "nothing"});
    CHECK(landed.rows[1]["files"] == Json::array({"f"}));
    CHECK(subjects(box) == "first second last");
    CHECK(box.sh("git log -1 --date=raw --format='%an %ad'") == "Agent 1000000000 +0530");
    CHECK(box.sh("sed -n '1p;3p' ~/checked") == box.sh("git rev-parse main^ main"));
    CHECK(box.sh("git status --porcelain").empty());
    CHECK(box.sh(branches) == before);
    CHECK(box.sh("git worktree list --porcelain | sed -n 's|^worktree .*/||p' | paste -sd ' '") == "app b c fresh");
    CHECK(box.sh("git branch --list roost/a roost/d").empty());
    wait_until("b to hear of it", [&] { return box.turns_of("b").contains("conflicts with main"); });
    wait_until("c to hear of it", [&] { return box.turns_of("c").contains("one with bad"); });
}

TEST_CASE("Land refuses uncommitted work and a busy agent", "[review]") {
    const ReviewSandbox box;
    box.sh("c . g x; echo y >loose", box.start("a"));
    box.sh("c . h x", box.start("b"));
    box.ok({"send", "b", "run: sleep 600"});
    box.wait_for("b", "working");

    const Outcome dirty = box.roost({"land", "a"});
    CHECK(dirty.status == 1);
    CHECK_THAT(dirty.out, has("1 uncommitted file (loose)"));
    CHECK(land(box, {"b"}).status == 2);
    CHECK(box.roost({"land"}).status == 64);
    CHECK(subjects(box).empty());
}

TEST_CASE("Land never overwrites an edited or new or ignored file in the user's checkout", "[review]") {
    const ReviewSandbox box;
    box.sh("git config merge.autoStash true; git config branch.main.mergeOptions --squash; c . other x");
    box.sh("c . f a; c . new a; echo a >.env; git add -f .env; git commit -qm env", box.start("a"));
    const std::string tips = box.sh("git rev-parse main roost/a");
    for (const std::string file : {"f", "new", ".env"}) {
        write_file(box.app / file, "mine\n");
        CHECK_THAT(box.roost({"land", "a"}).out, has("it would overwrite " + file));
        CHECK(read_file(box.app / file) == "mine\n");
        CHECK(box.sh("git rev-parse main roost/a") == tips);
        box.sh("rm " + file + "; git checkout -q f");
    }
    box.sh("echo staged >>other; git add other");
    CHECK(land(box, {"a"}).results == Strings{"landed"});
    CHECK(box.sh("git status --porcelain") == "M  other");
}

TEST_CASE("Land squashes onto a main branch that is not checked out", "[review]") {
    const ReviewSandbox box;
    box.sh("c . g first; c . g second", box.start("a"));
    box.sh("c . h moved; git switch -q -c elsewhere");

    const Landed landed = land(box, {"a", "--squash"});

    CHECK(landed.rows.at(0).at("swept") == true);
    CHECK(subjects(box) == "moved first");
    CHECK(box.sh("git log -1 --format=%B main") == "first\n\n* second\n");
    CHECK(box.sh("git show main:g") == "first\nsecond");
    CHECK_FALSE(path_taken(box.app / "g"));
}

TEST_CASE("Land checks again when main moves during a check", "[review]") {
    const ReviewSandbox box;
    box.configure("check = '''git rev-parse HEAD >~/checked; test -e ~/moved || "
                  "{ touch ~/moved; git -C \"$ROOST_REPO\" commit -q --allow-empty -m meanwhile; }'''");
    box.sh("c . g work", box.start("a"));

    CHECK(land(box, {"a"}).results == Strings{"landed"});
    CHECK(subjects(box) == "meanwhile work");
    CHECK(box.sh("cat ~/checked") == box.sh("git rev-parse main"));
}

TEST_CASE("Land loses nothing that only a merge commit holds", "[review]") {
    const ReviewSandbox box;
    const fs::path tree = box.start("a");
    box.sh("c . h theirs");
    box.sh("c . g mine; git merge -q --no-commit main; c . extra in-the-merge", tree);
    box.sh("c . h later");

    CHECK(land(box, {"a", "--dry-run"}).results == Strings{"conflict"});
    CHECK(land(box, {"a", "--squash"}).results == Strings{"landed"});
    CHECK(box.sh("cat g extra h") == "mine\nin-the-merge\ntheirs\nlater");
}

TEST_CASE("Land never rewrites what origin has", "[review]") {
    const ReviewSandbox box;
    box.sh("c . h pushed; git push -q; git reset -q --hard HEAD^");
    box.sh("c . g one; c . g two", box.start("a", {"--base", "origin/main"}));
    box.sh("c . i diverged");
    CHECK_THAT(box.roost({"land", "a"}).out, has("main has diverged"));

    box.sh("git reset -q --hard HEAD^");
    CHECK(land(box, {"a", "--squash"}).results == Strings{"landed"});
    CHECK(box.sh("git rev-parse main^") == box.sh("git rev-parse origin/main"));
}

TEST_CASE("An interrupted land moves nothing and leaves no tree", "[review]") {
    const ReviewSandbox box;
    box.configure("check = 'touch ~/checking; sleep 600'");
    box.sh("c . g work", box.start("a"));
    const std::string before = box.sh("git worktree list");

    const pid_t pid = spawn({.argv = {roost_binary(), "land", "a"}}, {});
    wait_until("the check", [&] { return path_taken(box.home / "checking"); });
    kill(pid, SIGTERM);
    int status = 0;
    waitpid(pid, &status, 0);

    CHECK(exit_status(status) == 1);
    CHECK(box.sh("git worktree list") == before);
    CHECK(box.turns_of("a").empty());
}

TEST_CASE("Land takes the user's own commits along only when told to", "[review]") {
    const ReviewSandbox box;
    const auto [before, after] = GENERATE(table<std::string, std::string>({
        {"git switch -qc feature; c . h draft", "git switch -q main"},
        {"c . h draft", "git reset -q --hard HEAD^"},
    }));
    box.sh(before);
    box.sh("c . g work", box.start("a"));
    box.sh(after);
    CHECK_THAT(box.roost({"land", "a"}).out, has("it builds on 1 commit from"));
    CHECK(subjects(box).empty());
    CHECK(land(box, {"a", "--with-base"}).results == Strings{"landed"});
    CHECK(subjects(box) == "draft work");
}

TEST_CASE("Land takes a stack of agents one squash at a time", "[review]") {
    const ReviewSandbox box;
    box.sh("c . g one; c . g two", box.start("a"));
    box.sh("c . g three; c . g four", box.start("b", {"--base", "roost/a"}));
    CHECK(land(box, {"a", "b", "--squash", "--dry-run"}).results == Strings{"would_land", "would_land"});
    CHECK(land(box, {"a", "--squash"}).results == Strings{"landed"});
    CHECK(land(box, {"b"}).results == Strings{"landed"});
    CHECK(subjects(box) == "one three four");
    CHECK(box.sh("cat g") == "one\ntwo\nthree\nfour");
    CHECK(box.json({"ls"}).empty());
}

TEST_CASE("Land drops a commit only if main has its very change", "[review]") {
    const ReviewSandbox box;
    box.sh("c . g '  indented'; c . h more", box.start("a"));
    box.sh("c . i same; c . j own", box.start("b"));
    box.sh("c . g indented; c . i same; c . i later");
    CHECK(land(box, {"a", "b"}).results == Strings{"conflict", "landed"});
    CHECK(subjects(box) == "indented same later own");
}

TEST_CASE("Land waits for a project's check to be allowed", "[review]") {
    const ReviewSandbox box;
    box.sh("c . g work", box.start("a"));
    box.sh("mkdir -p .roost; echo 'check = \"false\"' >.roost/config.toml");
    CHECK(land(box, {"a"}).results == Strings{"refused"});
    box.ok({"allow"});
    CHECK(land(box, {"a"}).results == Strings{"check_failed"});
    CHECK(subjects(box).empty());
}

TEST_CASE("Land sweeps the children in a tree with it and names what it trashed", "[review]") {
    const ReviewSandbox box;
    const fs::path tree = box.start("a");
    box.turn("a", "roost sub look");
    box.sh("c . g work; echo key >.env", tree);
    REQUIRE(box.json({"ls"}).size() == 2);
    const Json row = land(box, {"a"}).rows.at(0);
    CHECK(row["swept"] == true);
    CHECK(row["hint"] == "1 ignored file (.env) went to the trash");
    CHECK(box.json({"ls"}).empty());
}
