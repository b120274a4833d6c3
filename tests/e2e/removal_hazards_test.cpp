// States of a tree or a branch in which removing it would lose work, or hit the wrong thing.

#include <csignal>
#include <sys/wait.h>

#include "roost/store/record.h"
#include "support/catch.h"
#include "support/github.h"
#include "support/removal.h"

namespace roost::test {
namespace {

struct Hazard {
    const char* name;
    std::string script;
    const char* evidence;
};

const Strings remove_all{"stop", "a", "--branch", "delete", "--delete"};

const std::string submodule =
    "git init -q ../sm; c ../sm s 1; git -C $W submodule -q add $PWD/../sm sm; git -C $W commit -qm sm; ";

TEST_CASE("A tree that holds work is kept with its record whatever the flags", "[removal]") {
    const std::string rebase = "c $W g x; GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git -C $W rebase -q -i ";
    const Hazard hazard = GENERATE_COPY(values<Hazard>({
        {"an edit", "echo x >>$W/f", "1 uncommitted file (f)"},
        {"staged only", "echo x >>$W/f; git -C $W add f; seq 20 >$W/f", "1 uncommitted file (f)"},
        {"an edit of the same size and time",
         "git config core.trustctime false; git config core.checkStat minimal; touch -d 2020-01-01 $W/f; "
         "git -C $W status -s; sleep 1.1; printf 9 1<>$W/f; touch -d 2020-01-01 $W/f",
         "1 uncommitted file (f)"},
        {"a new file that status does not show", "git config status.showUntrackedFiles no; echo x >$W/n", "(n)"},
        {"a lying file monitor",
         "printf '#!/bin/sh\\nprintf \"t\\\\0\"' >../mon; chmod +x ../mon; git config core.fsmonitor $PWD/../mon; "
         "git -C $W status -s; git -C $W update-index --fsmonitor-valid f; echo x >>$W/f",
         "(f)"},
        {"a detached commit", "git -C $W switch -q --detach; c $W g x", "detached HEAD has 1 commit"},
        {"a clone in an ignored folder", "git init -q $W/scratch/r; c $W/scratch/r g x",
         "another repository, scratch/r"},
        {"a bare repository in an ignored folder", "git init -q --bare $W/scratch/d/r",
         "another repository, scratch/d/r"},
        {"a commit in a submodule", submodule + "c $W/sm s x; git -C $W commit -qam pointer",
         "1 commit found nowhere else"},
        {"a commit in a submodule after deinit",
         submodule + "c $W/sm s x; git -C $W commit -qam p; git -C $W submodule -q deinit sm", "found nowhere else"},
        {"a stash in a submodule", submodule + "echo x >>$W/sm/s; git -C $W/sm stash -q", "found nowhere else"},
        {"a submodule that config hides", submodule + "git config submodule.sm.ignore all; echo x >>$W/sm/s", "(sm)"},
        {"a hidden edit in a submodule", submodule + "git -C $W/sm update-index --skip-worktree s; echo x >>$W/sm/s",
         "hidden"},
        {"files where a submodule would be", submodule + "git -C $W submodule -q deinit sm; echo x >$W/sm/n",
         "holds files"},
        {"assume-unchanged", "git -C $W update-index --assume-unchanged f; echo x >>$W/f", "(f) hidden"},
        {"skip-worktree", "git -C $W update-index --skip-worktree f; echo x >>$W/f", "(f) hidden"},
        {"ignoreStat", "git config core.ignoreStat true; c $W $'g\\n\"' x; echo y >>$W/$'g\\n\"'", "hidden"},
        {"a paused rebase", rebase + "main; c $W h y", "rebase is in progress"},
        {"an autostash", "echo x >>$W/f; " + rebase + "--autostash main", "rebase is in progress"},
        {"a bisect", "git -C $W bisect start", "bisect is in progress"},
        {"a merge that changes nothing", "c . h y; git -C $W merge -q -s ours --no-commit main",
         "merge is in progress"},
        {"a worktree inside", "git worktree add -q -b b $W/node_modules/b; echo x >$W/node_modules/b/n",
         "another worktree"},
        {"no .git file", "rm $W/.git; echo x >$W/n", "no longer the tree"},
        {"another tree at its path", "git worktree remove $W; git worktree add -q $W roost/a", "no longer the tree"},
        {"a link at its path", "mv $W ../away; ln -s $PWD/../away $W", "tree"},
        {"moved", "git worktree move $W ../away", "git has no tree at"},
        {"locked on an absent disk", "git worktree lock $W; mv $W ../away", "locked"},
        {"core.worktree",
         "git config extensions.worktreeConfig true; git -C $W config --worktree core.worktree $PWD; echo x >$W/n",
         "(n)"},
        {"a damaged index", "echo junk >$(git -C $W rev-parse --git-path index)", "could not be checked"},
    }));
    INFO(hazard.name);
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    box.play(hazard.script);
    const bool was_there = path_taken(tree);
    const Json row = box.row(remove_all);
    CHECK(row["worktree"] == "kept");
    CHECK(row["branch"] == "kept");
    CHECK_THAT(row["kept"].dump(), has(hazard.evidence));
    CHECK(path_taken(tree) == was_there);
    CHECK(box.has_branch("roost/a"));
    CHECK(box.has_record("a"));
}

TEST_CASE("A branch that is the only home of a commit outlives its tree", "[removal]") {
    const std::string pushed = "c $W g x; git -C $W push -qu origin roost/a; ";
    const Hazard hazard = GENERATE_COPY(values<Hazard>({
        {"unmerged", "c $W g x; c $W g y", "kept roost/a: 2 commits are on no other branch"},
        {"deleted on origin", pushed + "git -C ../origin branch -qD roost/a", "1 commit is on no other branch"},
        {"origin is out of reach", pushed + "mv ../origin ../away", "1 commit is on no other branch"},
        {"outside a narrowed refspec",
         pushed + "git remote set-branches origin main; git -C ../origin branch -qD roost/a", "1 commit is"},
        {"a saved ref", "c $W g x; git update-ref refs/roost-saved/x roost/a", "1 commit is"},
        {"a symbolic ref", "c $W g x; git symbolic-ref refs/heads/alias refs/heads/roost/a", "1 commit is"},
        {"reverted", "c $W g x; c $W g y; squash; git revert --no-edit HEAD", "main has reverted it"},
        {"checked out elsewhere", "git -C $W switch -q --detach; git worktree add -q ../u roost/a", "checked out in"},
        {"being rebased elsewhere",
         "c $W g x; git branch copy roost/a; git -C $W switch -q --detach; git switch -q roost/a; "
         "GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -q -i main",
         "checked out in"},
    }));
    INFO(hazard.name);
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    box.play(hazard.script);
    const Json row = box.row(remove_all);
    CHECK(row["worktree"] == "removed");
    CHECK(row["branch"] == "kept");
    CHECK_THAT(row["kept"].dump(), has(hazard.evidence));
    CHECK_FALSE(path_taken(tree));
    CHECK(box.has_branch("roost/a"));
}

TEST_CASE("What only looks like work does not keep a tree or a branch", "[removal]") {
    const Hazard hazard = GENERATE_COPY(values<Hazard>({
        {"pushed", "c $W g x; git -C $W push -qu origin roost/a"},
        {"tagged", "c $W g x; git tag -am v v1 roost/a"},
        {"detached on its own branch", "git -C $W switch -q --detach"},
        {"a clean submodule", submodule + "git branch copy roost/a"},
        {"a sparse checkout", "mkdir $W/d; c $W d/g x; git -C $W sparse-checkout set e; git branch copy roost/a"},
        {"an unedited hidden file", "git -C $W update-index --assume-unchanged f"},
    }));
    INFO(hazard.name);
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    box.play(hazard.script);
    const auto before = read_tree(tree);
    CHECK(box.row(remove_all)["kept"] == Json::array());
    CHECK_FALSE(path_taken(tree));
    CHECK_FALSE(box.has_branch("roost/a"));
    box.tidy();
    box.ok({"undo"});
    CHECK(read_tree(tree) == before);
    CHECK(box.play("git -C $W status --porcelain").empty());
}

TEST_CASE("Inherited git variables do not hide a dirty tree", "[removal]") {
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    CHECK_THAT(box.play("echo x >>$W/f; GIT_DIR=$PWD/.git GIT_WORK_TREE=$PWD roost clear --force"),
               has("1 uncommitted file"));
    CHECK(path_taken(tree / "f"));
}

TEST_CASE("A tree stays while a process uses it", "[removal]") {
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    const std::string script = GENERATE("cd $0", "exec 3>>$0/.env");
    const pid_t user = spawn({.argv = {"sh", "-c", script + "; : >$1; exec sleep 600", tree, box.root / "ready"}}, {});
    wait_until("the process to start", [&] { return path_taken(box.root / "ready"); });
    CHECK_THAT(box.row(remove_all)["kept"].dump(), has("(process " + std::to_string(user) + ")"));
    kill(user, SIGKILL);
    waitpid(user, nullptr, 0);
    CHECK_THAT(box.play("cd $W; exec roost clear --force"), has("you are standing in it"));
    CHECK(box.row(remove_all)["worktree"] == "removed");
}

TEST_CASE("A shared tree goes only with its last user", "[removal]") {
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    store::Record guest = store::load_record("a");
    guest.id = "guest";
    guest.shares_tree = true;
    store::save_record(guest);
    CHECK_THAT(box.row(remove_all)["kept"].dump(), has("the agent guest uses it too"));
    CHECK(box.row({"stop", "guest", "--branch", "delete"}, "guest")["worktree"] == "kept");
    CHECK(path_taken(tree));
    CHECK(box.row({"clear"})["worktree"] == "removed");
    CHECK(box.json({"ls"}).empty());
}

TEST_CASE("Only what roost made is removed", "[removal]") {
    const RemovalBox box;
    const fs::path tree = box.finished("a");
    SECTION("not a branch that the agent switched to") {
        box.play("git -C $W switch -qc mine; c $W g x");
        CHECK(box.row({"sweep"}).is_null());
        CHECK(box.row(remove_all)["worktree"] == "removed");
        CHECK(box.play("git show mine:g") == "x");
    }
    SECTION("not the main branch") {
        box.play("c . h y; git switch -qc other; git -C $W switch -q main");
        store::update_record("a", [](store::Record& record) { record.tree->branch = "main"; });
        CHECK(box.row({"sweep"}).is_null());
        CHECK(box.row(remove_all)["branch"] == "kept");
        CHECK(box.has_branch("main"));
    }
    SECTION("not the main checkout") {
        store::update_record("a", [&](store::Record& record) { record.tree->path = box.app; });
        CHECK(box.row(remove_all)["worktree"] == "kept");
        CHECK(path_taken(box.app / ".git"));
    }
    SECTION("not an adopted tree") {
        box.play("c $W g x; squash");
        store::update_record("a", [](store::Record& record) { record.adopted = true; });
        CHECK(box.row({"sweep"})["record"] == "removed");
        CHECK(path_taken(tree / "g"));
        CHECK(box.has_branch("roost/a"));
    }
    SECTION("not another tree's registration when its own tree is missing") {
        box.play("git worktree add -q ../u; mv ../u ../away; rm -r $W");
        CHECK(box.row({"clear"})["record"] == "removed");
        CHECK(box.play("mv ../away ../u; git -C ../u branch --show-current; git worktree list | wc -l") == "u\n2");
    }
    SECTION("not the record of a tree whose repository is gone") {
        fs::current_path(box.home);
        fs::rename(box.app, box.root / "away");
        CHECK_THAT(box.row({"clear"})["kept"].dump(), has("is missing"));
        fs::remove_all(tree);
        CHECK(box.row({"clear"})["record"] == "removed");
    }
}

TEST_CASE("Links and copies that roost made neither keep a tree nor are followed", "[removal]") {
    const RemovalBox box;
    box.configure("link = ['node_modules']\ncopy = ['.env']\n");
    box.play("mkdir node_modules; echo lib >node_modules/lib; echo key >.env");
    box.finished("a");
    const Json row = box.row(remove_all);
    CHECK(row["worktree"] == "removed");
    CHECK(row["trashed"] == Json::array());
    box.tidy();
    box.ok({"trash", "--purge", "--force"});
    CHECK(box.play("cat node_modules/lib .env") == "lib\nkey");
}

TEST_CASE("Two branches that go together cannot vouch for each other", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    const fs::path other = box.finished("b");
    box.play("c $W g x; git -C " + other.string() +
             " merge -q roost/a; git push -qu origin roost/a roost/b; "
             "git -C ../origin branch -qD roost/a roost/b");
    const Json rows = box.json({"sweep", "--force"});
    REQUIRE(rows.size() == 2);
    for (const Json& row : rows) {
        CHECK(row["reason"] == "gone from origin");
        CHECK(row["branch"] == "kept");
    }
}

TEST_CASE("A branch that changes at the last moment is kept", "[removal]") {
    const RemovalBox box;
    box.finished("a");
    // git calls this hook once the commits are saved, which is after every check.
    const std::string change =
        GENERATE("git update-ref refs/heads/roost/a $(git commit-tree -m late -p roost/a roost/a^{tree})",
                 "git worktree add -qf $HOME/u roost/a");
    box.play("c $W g x; squash");
    write_file(box.app / ".git/hooks/reference-transaction",
               "#!/bin/sh\nif [ $1 = committed ] && grep -q roost-saved; then rm $0; " + change + "; fi\n");
    box.play("chmod +x .git/hooks/reference-transaction");
    CHECK(box.row({"sweep"})["branch"] == "kept");
    CHECK(box.has_branch("roost/a"));
}

TEST_CASE("A shallow single-branch clone proves nothing by what it lacks", "[removal]") {
    const RemovalBox box;
    box.play("c . h y; git push -q; cd ..; mv app first; git clone -q --depth 1 file://$PWD/origin app");
    fs::current_path(box.app);
    box.finished("a");
    box.play("c $W g x; git -C $W push -qu origin roost/a; c ../first h z; c ../first h zz; git -C ../first push -q; "
             "git fetch -q --depth 1");
    CHECK(box.row({"sweep"}).is_null());
    CHECK(box.row(remove_all)["branch"] == "kept");
}

TEST_CASE("A request vouches only for the very commit that it merged into main", "[removal]") {
    struct Case {
        Json fields;
        const char* reason;
        const char* branch;
    };
    const Case request = GENERATE(values<Case>({
        {{{"state", "MERGED"}}, "#7 merged", "removed"},
        {{{"state", "CLOSED"}}, "#7 closed", "kept"},
        {{{"state", "MERGED"}, {"headRefOid", std::string(40, '1')}}, "#7 merged", "kept"},
        {{{"state", "MERGED"}, {"baseRefName", "parent"}}, "#7 merged into parent", "kept"},
        {{{"state", "MERGED"}, {"closedAt", "2020-01-01T00:00:00Z"}}, nullptr},
        {{{"state", "OPEN"}}, nullptr},
    }));
    INFO(request.fields);
    const RemovalBox box;
    GitHub github(box);
    box.finished("a");
    Json fields{{"headRefOid", box.play("c $W g x; git rev-parse roost/a")}};
    fields.update(request.fields);
    github.set(7, "roost/a", fields);
    age_request_cache();
    const Json row = box.row({"sweep"});
    REQUIRE(row.is_null() == (request.reason == nullptr));
    if (!row.is_null()) {
        CHECK(row["reason"] == request.reason);
        CHECK(row["worktree"] == "removed");
        CHECK(row["branch"] == request.branch);
    }
}

} // namespace
} // namespace roost::test
