#include "roost/workspace/landed.h"

#include "roost/workspace/fetch.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {
namespace {

using Proof = workspace::Landed::Proof;

struct History {
    const char* name;
    const char* script;
    Proof proof;
    bool reverted = false;
};

const std::string prelude = R"sh(
W=$PWD/../a; git worktree add -q -b roost/a $W; git tag base
squash() { git merge -q --squash roost/a >&2; git commit -qm squash; }
line() { sed -i "$2s/.*/$3/" $1/f; git -C $1 commit -qam "$3"; }
)sh";

workspace::Landed judge(const Sandbox& box, const std::string& main = "") {
    const git::Git git(box.app);
    const workspace::Work work{"roost/a", *git.resolve_commit("roost/a"), *git.resolve_commit("base")};
    return workspace::find_landed(git, git::find_main_branch(git::list_refs(git), main, ""), {work}).at(0);
}

TEST_CASE("Work has landed only if main holds it verbatim", "[removal]") {
    const History history = GENERATE(values<History>({
        {"fresh", "c . h y", Proof::none},
        {"unmerged", "c $W g x; c . h y", Proof::none},
        {"only caught up", "c . h y; git -C $W merge -q main; c . h z; git -C $W rebase -q main", Proof::none},
        {"moved back", "c . h y; git tag -f base; git -C $W merge -q main; c $W g x; git -C $W reset -q --hard HEAD~2",
         Proof::none},
        {"fast-forward", "c $W g x; git merge -q roost/a", Proof::merged},
        {"merge", "c $W g x; c . h y; git merge -q --no-edit roost/a", Proof::merged},
        {"on origin alone", "c $W g x; git -C $W push -q origin roost/a:main", Proof::merged},
        {"squash on origin alone while main diverged",
         "c $W g x; c $W g y; squash; git push -q; git reset -q --hard base; c . h y", Proof::squashed},
        {"squash", "c $W g x; c $W h y; squash", Proof::squashed},
        {"squash after merging main", "c $W g x; c . h y; git -C $W merge -q --no-edit main; squash", Proof::squashed},
        {"squash and then merging main", "c $W g x; c $W g y; squash; c . h y; git -C $W merge -q --no-edit main",
         Proof::squashed},
        {"squash edited since", "git config diff.context 0; c $W g x; c $W g y; squash; echo z >g; git commit -qam z",
         Proof::squashed},
        {"squash beside main's edit", "line $W 10 x; line $W 11 y; line . 8 near; squash; line . 10 later",
         Proof::squashed},
        {"squash of modes and binaries",
         "chmod +x $W/f; printf '\\0\\1' >$W/bin; ln -s f $W/l; git -C $W add .; c $W g x; line . 1 y; squash",
         Proof::squashed},
        {"squash thousands of commits ago", R"sh(c $W g x; c $W g y; squash
            { echo "reset refs/heads/main"; echo "from $(git rev-parse main)"; for i in $(seq 3000); do
              printf 'commit refs/heads/main\ncommitter a <a@b> %d +0000\ndata 0\nM 644 inline g\ndata <<E\n%d\nE\n' $i $i
              done; } | git fast-import --quiet)sh",
         Proof::squashed},
        {"rebase", "c $W g x; c $W h y; c . i z; git cherry-pick main..roost/a", Proof::rebased},
        {"rebase edited since", "line $W 10 x; c $W h y; line . 8 z; git cherry-pick main..roost/a; line . 10 later",
         Proof::rebased},
        {"rebase past a clean merge",
         "c $W g x; c . i z; git -C $W merge -q --no-edit main; c $W h y; git cherry-pick roost/a~2 roost/a",
         Proof::rebased},
        {"rebase past a merge with a change of its own",
         "c $W g x; c . i z; git -C $W merge -q --no-commit main; c $W e vil; c $W h y; git cherry-pick roost/a~2 "
         "roost/a",
         Proof::none},
        {"rebase of a branch that takes a commit back",
         "c $W g x; git -C $W revert --no-edit HEAD; c $W h y; c $W j y; c . i z; git cherry-pick main..roost/a",
         Proof::rebased},
        {"only some commits picked", "c $W g x; c $W h y; c . i z; git cherry-pick roost/a", Proof::none},
        {"squash reverted", "c $W g x; c $W g y; squash; git revert --no-edit HEAD", Proof::none, true},
        {"squash reverted among other edits",
         "line $W 10 x; line $W 11 y; squash; line . 2 z; git revert --no-edit HEAD~", Proof::none, true},
        {"merge reverted", "c $W g x; c $W h y; git merge -q --no-ff --no-edit roost/a; git revert --no-edit -m1 HEAD",
         Proof::none, true},
        {"one picked commit reverted",
         "c $W g x; c $W h y; c . i z; git cherry-pick main..roost/a; git revert --no-edit HEAD~", Proof::none, true},
        {"revert reverted", "c $W g x; c $W g y; squash; git revert --no-edit HEAD; git revert --no-edit HEAD",
         Proof::squashed},
        {"the same change before the fork", "c . g x; git revert --no-edit HEAD; git -C $W merge -q main; c $W g x",
         Proof::none},
        {"commit after the squash", "c $W g x; squash; c $W h y", Proof::none},
        {"removal after the squash", "c $W g x; c $W h y; squash; git -C $W rm -q h; git -C $W commit -qm rm",
         Proof::none},
        {"work that cancels out", "c $W g x; git -C $W revert --no-edit HEAD; c . h y", Proof::none},
        {"a merge driver drops it",
         "c . .gitattributes 'f merge=ours'; git config merge.ours.driver true; line $W 3 x; line . 15 y; git merge -q "
         "--squash roost/a; c . h y",
         Proof::none},
        {"other indentation", "c $W p.py '  x'; c . p.py '    x'", Proof::none},
        {"the same line elsewhere", "sed -i 3ax $W/f; git -C $W commit -qam x; sed -i 15ax f; git commit -qam y",
         Proof::none},
        {"another mode", "chmod +x $W/f; line $W 3 x; line . 15 y; line . 3 x", Proof::none},
        {"a graft pretends", "c $W g x; c . h y; git replace --graft main main~ roost/a", Proof::none},
        {"unrelated history", "git -C $W reset -q --hard $(git commit-tree -m root base^{tree}); c . h y", Proof::none},
    }));
    INFO(history.name);
    const Sandbox box;
    box.make_repository();
    box.sh(prelude + history.script);
    const workspace::Landed landed = judge(box);
    CHECK(landed.proof == history.proof);
    CHECK(landed.reverted_by.empty() == !history.reverted);
}

TEST_CASE("A main branch may have dots in its name", "[removal]") {
    const Sandbox box;
    box.make_repository();
    box.sh(prelude + "git switch -qc rel-1.0.x; c $W g x; c $W g y; squash");
    CHECK(judge(box, "rel-1.0.x").proof == Proof::squashed);
    CHECK_FALSE(judge(box));
}

TEST_CASE("Work that landed without its base says what it rests on", "[removal]") {
    const Sandbox box;
    box.make_repository();
    box.sh(prelude + "c $W p 1; c $W p 2; git tag -f base roost/a; c $W g x; git cherry-pick roost/a");
    CHECK(judge(box).rests_on == box.sh("git rev-parse base"));
    box.sh("git merge -q --squash base; git commit -qm parent");
    CHECK(judge(box));
    CHECK(judge(box).rests_on.empty());
}

TEST_CASE("The fetch prunes nothing but remote-tracking refs", "[removal]") {
    const Sandbox box;
    box.make_repository();
    box.sh(R"(git push -q origin main:gone; git -C ../origin branch -qD gone; git tag mine; git branch unpushed
              git config fetch.pruneTags true; git config --add remote.origin.fetch '+refs/heads/*:refs/heads/*'
              git config --add remote.origin.fetch '^refs/heads/skip*')");
    const workspace::Fetched fetched = workspace::fetch_with_prune(box.app / ".git");
    CHECK(fetched.problem.empty());
    CHECK(box.sh("git for-each-ref --format='%(refname)' | grep -v HEAD | xargs") ==
          "refs/heads/main refs/heads/unpushed refs/remotes/origin/main refs/tags/mine");
    CHECK(fetched.confirms("refs/remotes/origin/a/b"));
    CHECK_FALSE(fetched.confirms("refs/remotes/origin/skipped"));
    CHECK_FALSE(fetched.confirms("refs/remotes/fork/main"));
    CHECK(workspace::pruned_refs(box.app / ".git").contains("refs/remotes/origin/gone"));
}

} // namespace
} // namespace roost::test
