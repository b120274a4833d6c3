#include "support/catch.h"
#include "support/review.h"

using namespace roost;
using namespace roost::test;

namespace {

Strings changed_paths(const Sandbox& box, Strings args) {
    args.insert(args.begin(), {"diff", "--stat"});
    Strings paths;
    for (const Json& row : box.json(args)) {
        paths.push_back(row.at("path"));
    }
    return paths;
}

} // namespace

TEST_CASE("A piped diff applies and holds committed and staged and new and binary files", "[review]") {
    const ReviewSandbox box;
    box.sh("git config diff.noprefix true; git config color.ui always; git config status.showUntrackedFiles no\n"
           "git config diff.external false; c . hidden one");
    const fs::path tree = box.start("a");
    box.sh(R"(c . committed x; git mv f moved; echo 21 >>moved; printf 'a\0\377' >binary; ln -s moved link
              printf 'no newline\r' >$'odd \n"name'; echo key >.env; chmod +x committed
              git update-index --assume-unchanged hidden; echo two >>hidden)",
           tree);
    const std::string state = "cksum <\"$(git rev-parse --git-path index)\"; git count-objects";
    const std::string before = box.sh(state, tree);

    box.sh("roost diff a | git apply");

    CHECK(box.sh("diff -r --no-dereference -x .git . " + shell_quote(tree.native()) + " | sed 's/.*: //'") == ".env");
    CHECK(box.sh(state, tree) == before);
    CHECK_THAT(box.ok({"diff", "a", "--stat"}), has("f -> moved") && has("6 files changed, +5 -0"));
    CHECK(box.json({"diff", "a"}).at(0) == Json{{"path", "binary"},
                                                {"old_path", nullptr},
                                                {"change", "added"},
                                                {"binary", true},
                                                {"added", 0},
                                                {"removed", 0}});
}

TEST_CASE("A diff leaves out roost's links and copies and names a nested repository", "[review]") {
    const ReviewSandbox box;
    box.sh("mkdir node_modules; echo private >notes");
    box.configure("copy = ['notes']\nlink = ['node_modules']");
    const fs::path tree = box.start("a");
    box.sh("echo x >new; git add -A; git add -f node_modules; git init -q nested; c nested g x", tree);

    CHECK(changed_paths(box, {"a"}) == Strings{"new"});
    CHECK_THAT(box.roost({"diff", "a"}).err, has("nested/ is left out"));
}

TEST_CASE("A diff shows the agent's own work through a rebase and a merge into main", "[review]") {
    const ReviewSandbox box;
    const fs::path tree = box.start("a");
    box.sh("c . theirs x");
    box.sh("git rebase -q main; echo x >mine", tree);
    CHECK(changed_paths(box, {"a"}) == Strings{"mine"});

    box.sh("c . mine y", tree);
    box.sh("c . later x");
    box.sh("git rebase -q main", tree);
    CHECK(changed_paths(box, {"a"}) == Strings{"mine"});
    CHECK(changed_paths(box, {"a", "--from", "origin/main"}) == Strings{"later", "mine", "theirs"});

    box.sh("git merge -q --ff-only roost/a");
    CHECK(changed_paths(box, {"a"}) == Strings{"mine"});

    box.ok({"kill", "a"});
    box.sh("rm -r " + shell_quote(tree.native()));
    CHECK(changed_paths(box, {"a"}) == Strings{"mine"});
}

TEST_CASE("A diff never answers for another checkout or a bad revision", "[review]") {
    const ReviewSandbox box;
    box.configure("worktree_root = '.roost/trees'");
    const fs::path tree = box.start("a");
    CHECK_THAT(box.roost({"diff", "a", "--from", "nowhere"}).err, has("nowhere names no commit"));
    CHECK(box.roost({"diff", "a", "--from", "main", "--turn", "0"}).status == 64);
    CHECK_THAT(box.roost({"diff", "a", "--turn", "7"}).err, has("no checkpoint 7"));

    fs::remove(tree / ".git");
    CHECK_THAT(box.roost({"diff", "a"}).err, has("is no longer a git checkout"));
}

TEST_CASE("At a terminal a diff shows escape sequences as text and uses the viewer", "[review]") {
    const ReviewSandbox box;
    box.sh(R"(printf 'shown\033[2J\033]0;title\007\n' >new)", box.start("a"));
    const Strings show{"sh", "-c", "PAGER=cat roost diff a; read -r line"};
    CHECK_THAT(Terminal(box, show).wait_for("+shown"), has("+shown^[[2J^[]0;title^G"));

    box.configure("diff = \"sed 's/^/seen /'\"");
    CHECK_THAT(Terminal(box, show).wait_for("seen +shown"), has("seen +shown^[[2J"));
    CHECK_THAT(box.ok({"diff", "a"}), has("\n+shown\033[2J"));
}
