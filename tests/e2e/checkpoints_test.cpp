#include "support/catch.h"
#include "support/review.h"

using namespace roost;
using namespace roost::test;

namespace {

/// All that a rewind restores.
std::string state_of(const Sandbox& box, const fs::path& tree) {
    return box.sh("git rev-parse HEAD --symbolic-full-name HEAD; git status --porcelain -uall; git ls-files -s\n"
                  "git ls-files -zco --exclude-standard | xargs -0 cksum 2>&1 || true",
                  tree);
}

std::string trashed(const Sandbox& box, const std::string& name) {
    return box.sh("find . -path '*trash*' -name " + name + " -type f -exec cat {} +", box.home);
}

} // namespace

TEST_CASE("Each turn gets a checkpoint with its prompt and its own changes", "[review][carrier]") {
    const ReviewSandbox box;
    box.configure("setup = ['echo ready >made']");
    box.ok({"new", "--name", "a", "run: echo one >>made"});
    box.wait_for("a", "idle");
    box.turn("a", "sed -i 1,2d f");
    box.turn("a", "true");
    box.ok({"send", "a", "run: echo last >late; kill $PPID"});
    wait_until("its end", [&] { return box.json({"checkpoints", "a"}).size() == 5; });

    const Json list = box.json({"checkpoints", "a"});
    CHECK(list[0]["prompt"].is_null());
    CHECK(list[1]["prompt"] == "run: echo one >>made");
    CHECK(list[2]["prompt"] == "run: sed -i 1,2d f");
    CHECK(list[2]["removed"] == 2);
    CHECK(list[3]["files"] == 0);
    CHECK_THAT(box.ok({"diff", "a", "--turn", "0"}), has("+ready") && !has("one"));
    CHECK_THAT(box.ok({"diff", "a", "--turn", "1"}), has("\n ready\n+one"));
    CHECK_THAT(box.ok({"diff", "a", "--turn", "4"}), has("+last"));
    CHECK_THAT(box.ok({"checkpoints", "a"}), has("(the start)") && has("sed -i"));
}

TEST_CASE("A rewind restores files and index and branch after an amend and a gc and can be taken back", "[review]") {
    const ReviewSandbox box;
    const fs::path tree = box.start("a");
    Strings states{state_of(box, tree)};
    for (const char* script : {"echo 1 >g; git add g; git commit -m one; echo 2 >>g; git add g; echo 3 >>g; echo n >n",
                               "rm f n; mkdir n; echo x >n/x; git add -A; git commit --amend -m other",
                               "git reset --hard main; git switch -c mine; echo y >y"}) {
        box.turn("a", script);
        states.push_back(state_of(box, tree));
    }
    REQUIRE(box.json({"checkpoints", "a"}).size() == 4);
    CHECK(
        box.sh(
            "git log --all --format=%s; git for-each-ref --format='%(refname)' | grep -vc 'heads/\\|remotes/' || :") ==
        box.sh("git log --format=%s") + "\n0");
    box.sh("git reflog expire --expire=now --all; git gc -q --prune=now");

    for (const int turn : {1, 2, 0, 3}) {
        box.ok({"rewind", "a", std::to_string(turn)});
        CHECK(state_of(box, tree) == states.at(turn));
        box.sh("git fsck --no-dangling; git reflog expire --expire=now --all; git gc -q --prune=now");
    }
    box.sh("echo by hand >>f", tree);
    const std::string present = state_of(box, tree);
    const Json rewound = box.json({"rewind", "a", "1"});
    box.ok({"rewind", "a", rewound.at("saved").dump()});
    CHECK(state_of(box, tree) == present);
}

TEST_CASE("After a rewind the agent is told once and its next turn is measured from there", "[review]") {
    const ReviewSandbox box;
    box.start("a");
    box.turn("a", "seq 5 >g");
    box.ok({"rewind", "a", "0"});
    for (const char* text : {"go on", "again"}) {
        box.ok({"send", "a", text});
        box.ok({"result", "a"});
    }
    CHECK(split(replace_all(box.turns_of("a"), "rewound to checkpoint 0", "\1"), '\1').size() == 2);
    CHECK(box.json({"checkpoints", "a"}).at(3).at("files") == 0);
}

TEST_CASE("A rewind trashes the ignored and skipped files in its way and leaves the others", "[review]") {
    const ReviewSandbox box;
    box.configure("checkpoint_max_file = 1000");
    const fs::path tree = box.start("a");
    box.turn("a", "echo small | tee grown kept folder; mkdir d; echo small >d/x");
    box.turn("a",
             "seq 1000 | tee grown f other; printf 'kept\\nd\\n*.log\\n' >>.gitignore; echo secret >kept; "
             "rm -r d folder; echo plain >d; mkdir folder; echo y >folder/y; echo log >folder/z.log; echo k >.env");
    CHECK(box.json({"checkpoints", "a"}).at(2).at("skipped") == Json{"f", "grown", "other"});

    box.ok({"rewind", "a", "1"});

    CHECK(box.sh("cat grown kept folder d/x .env; wc -l <f; wc -l <other", tree) ==
          "small\nsmall\nsmall\nsmall\nk\n20\n1000");
    CHECK(trashed(box, "kept") == "secret");
    CHECK(trashed(box, "d") == "plain");
    CHECK(trashed(box, "z.log") == "log");
    CHECK(trashed(box, "grown") == box.sh("seq 1000"));
    CHECK(trashed(box, "f") == box.sh("seq 1000"));
}

TEST_CASE("A rewind keeps the files that the agent had stopped ignoring", "[review]") {
    const ReviewSandbox box;
    box.configure("setup = ['echo key >.env']");
    const fs::path tree = box.start("a");
    box.turn("a", "echo dist >.gitignore; echo x >g");

    CHECK(box.json({"rewind", "a", "0"}).at("files") == 2);
    CHECK(box.sh("cat .env; git status --porcelain", tree) == "key");
}

TEST_CASE("A rewind to a clean checkpoint is clean when git converts line endings", "[review]") {
    const ReviewSandbox box;
    box.sh("git config core.autocrlf true");
    const fs::path tree = box.start("a");
    box.turn("a", "seq 3 >g; git add g; git commit -m g");
    box.turn("a", "rm g");
    box.ok({"rewind", "a", "1"});

    CHECK(box.sh("git status --porcelain; wc -l <g", tree) == "3");
}

TEST_CASE("A checkpoint sees an edit that keeps a file's size and time", "[review]") {
    const ReviewSandbox box;
    const fs::path tree = box.start("a");
    box.sh("git config core.trustCtime false; touch -d '1 minute ago' ~/then; touch -r ~/then f; git add f\n"
           "touch -r ~/then \"$(git rev-parse --git-path index)\"; printf X 1<>f; touch -r ~/then f",
           tree);
    box.turn("a", "true");

    CHECK_THAT(box.ok({"diff", "a", "--turn", "1"}), has("+X"));
}

TEST_CASE("A rewind refuses a busy agent and a folder that is not its own", "[review]") {
    const ReviewSandbox box;
    const fs::path tree = box.start("a");
    box.turn("a", "echo x >g; git add g; git commit -m g; git bisect start");
    CHECK_THAT(box.roost({"rewind", "a", "0"}).err, has("bisect is paused"));
    box.sh("git bisect reset", tree);

    box.ok({"send", "a", "run: sleep 600"});
    box.wait_for("a", "working");
    const Outcome busy = box.roost({"rewind", "a", "0"});
    CHECK(busy.status == 2);
    CHECK_THAT(busy.err, has("a is working"));
    CHECK(path_taken(tree / "g"));

    box.start_idle("here", {"--no-worktree"});
    CHECK_THAT(box.roost({"rewind", "here", "0"}).err, has("not a tree that roost made"));
    CHECK(box.json({"checkpoints", "here"}) == Json::array());
}

TEST_CASE("A rewind never moves the main branch", "[review]") {
    const ReviewSandbox box;
    const fs::path tree = box.start("a");
    box.sh("git switch -q -c elsewhere");
    box.turn("a", "git switch main; echo x >g");
    box.turn("a", "git add g; git commit -m g");
    const std::string main = box.sh("git rev-parse main");

    CHECK_THAT(box.roost({"rewind", "a", "1"}).err, has("HEAD is detached"));
    CHECK(box.sh("git rev-parse main") == main);
    CHECK(box.sh("git status --porcelain", tree) == "?? g");
}

TEST_CASE("Checkpoints work in sparse and split and sha256 repositories", "[review]") {
    const std::string kind = GENERATE("git sparse-checkout set --sparse-index in", "git update-index --split-index");
    const ReviewSandbox box;
    box.sh("git init -q -b main --object-format=sha256 other; cd other; mkdir in out; c . in/x 1; c . out/y 1; " + kind,
           box.root);
    const fs::path tree = box.start("a", {"--dir", box.root / "other"});
    const std::string start = state_of(box, tree);
    box.turn("a", "echo 2 >>in/x; git commit -am two; echo 3 >in/new");

    CHECK(box.json({"diff", "a"}).size() == 2);
    box.sh("git sparse-checkout disable; c . out/y 2", box.root / "other");
    box.turn("a", "git merge --no-edit main");
    CHECK(box.json({"diff", "a"}).size() == 2);
    box.ok({"rewind", "a", "0"});
    CHECK(state_of(box, tree) == start);
}

TEST_CASE("A rewind trashes a file whose filter keeps part of it out of checkpoints", "[review]") {
    const ReviewSandbox box;
    box.sh("git config filter.strip.clean 'sed /^output/d'; c . .gitattributes '*.nb filter=strip'; c . a.nb code; c . "
           "b.nb code");
    const fs::path tree = box.start("a");
    box.turn("a", "echo more | tee -a a.nb >>b.nb; echo output >>a.nb");
    box.ok({"rewind", "a", "0"});
    CHECK(box.sh("cat a.nb b.nb; git status --porcelain", tree) == "code\ncode");
    CHECK(box.sh("cat *", string_at(box.json({"trash"}).at(0), "files")) == "code\nmore\noutput");
}
