#include "support/start_box.h"

using namespace roost;
using namespace roost::test;

TEST_CASE("Files and folders and globs are copied and nothing is overwritten", "[new]") {
    const StartBox box;
    box.sh(R"(mkdir -p scratch/a/b lib/x; echo key >.env; chmod 600 .env; echo 1 >scratch/a/b/n; ln -s b/n scratch/a/l
              echo 2 >one.local; echo 3 >lib/x/two.pem; echo edit >>f; echo 4 >../shared; ln -s ../shared out; mkfifo scratch/a/pipe)");
    box.configure("copy = ['.env', 'scratch/a/', '*.local', '**/*.pem', 'f', 'out', 'absent']\n");
    CHECK(box.roost({"new", "a"}).err.contains("warning: nothing to copy: there is no absent"));
    const store::Tree tree = box.tree("a");
    CHECK(box.sh("cat .env scratch/a/l one.local lib/x/two.pem out; tail -1 f; stat -c %a .env; readlink scratch/a/l",
                 tree.path) == "key\n1\n2\n3\n4\n20\n600\nb/n");
    CHECK(tree.copies == Strings{".env", "scratch/a/b/n", "scratch/a/l", "one.local", "lib/x/two.pem", "out"});
}

TEST_CASE("Plans and the ignored files of a worktreeinclude are copied by default", "[new]") {
    const StartBox box;
    box.sh(R"(mkdir -p .roost/plans lib; echo plan >.roost/plans/p.md; echo 1 >.env; echo 2 >lib/.env; echo 3 >loose
              printf '\xef\xbb\xbf.env\r\n\r\n# note\r\nloose\r\n' >.worktreeinclude)");
    CHECK(box.roost({"new", "a"}).err.empty());
    CHECK(box.tree("a").copies == Strings{".roost/plans/p.md", ".env", "lib/.env"});
}

TEST_CASE("Copies come from the tree that asks and never include other trees", "[new]") {
    const StartBox box;
    box.configure("worktree_root = '.roost/trees'\ncopy = ['.roost']\n");
    const fs::path first = box.start("a");
    box.sh("mkdir .roost; echo plan >.roost/p", first);
    box.start("b", {"--dir", first});
    CHECK(box.tree("b").copies == Strings{".roost/p"});
    box.start("c");
    CHECK(box.tree("c").copies.empty());
}

TEST_CASE("A link is never committed and outlives the tree it was asked from", "[new]") {
    const StartBox box;
    box.sh("mkdir -p node_modules/x web/node_modules shown; touch web/node_modules/dep; c . .gitignore '!/shown'; "
           "mkdir -p .git/info; printf old >.git/info/exclude");
    box.configure(
        "link = ['node_modules/', 'node_modules/x', '**/node_modules', 'shown', 'f']\ncopy = ['node_modules']\n");
    const Outcome outcome = box.roost({"new", "a"});
    CHECK(outcome.err.contains("shown is not linked"));
    CHECK(outcome.err.contains("f is not linked"));
    CHECK(box.tree("a").links == Strings{"node_modules", "web/node_modules"});
    CHECK(box.sh("git add -A; git status --porcelain", box.tree("a").path).empty());
    CHECK(fs::read_symlink(box.start("b", {"--dir", box.tree("a").path}) / "node_modules") == box.app / "node_modules");
    CHECK(box.sh("grep -cx -e old -e /node_modules .git/info/exclude") == "2");
}

TEST_CASE("A path that leaves the repository is refused", "[new]") {
    const StartBox box;
    box.sh("ln -s .. up");
    for (const std::string key : {"copy", "link"}) {
        for (const std::string path :
             {"../origin", "/etc/passwd", "~/.gitconfig", "a/../../x", "up/origin", ".git/config"}) {
            box.configure(key + " = ['" + path + "']\n");
            box.check_refused({"a"}, "leaves the repository");
        }
    }
}

TEST_CASE("Nothing is written through a link that the branch holds", "[new]") {
    const StartBox box;
    box.sh("mkdir ../trap; git switch -qc odd; ln -s $PWD/../trap conf; git add .; git commit -qm odd; git switch -q "
           "main\n"
           "mkdir -p conf/deps; echo key >conf/.env");
    box.configure("copy = ['conf/.env']\nlink = ['conf/deps']\n");
    box.start("a", {"--branch", "odd"});
    CHECK(list_dir(box.root / "trap").empty());
}

TEST_CASE("Setup commands run in order in the tree with the agent's variables", "[new]") {
    const StartBox box;
    box.sh("echo key >.env");
    box.configure(R"(copy = ['.env']
setup = ['cat .env >log; echo visible', 'echo $ROOST_ID $ROOST_PORT $ROOST_WORKTREE $ROOST_REPO >>log']
)");
    const Outcome outcome = box.roost({"new", "a"});
    CHECK(outcome.out == "a\n");
    CHECK(outcome.err.contains("  visible\nSetup 2/2"));
    const fs::path tree = box.tree("a").path;
    CHECK(read_file(tree / "log") == "key\na 20000 " + tree.string() + " " + box.app.string() + "\n");
}

TEST_CASE("A failed setup refuses the start and spares what was linked", "[new]") {
    const StartBox box;
    box.sh("mkdir node_modules; echo dep >node_modules/x");
    box.configure("link = ['node_modules']\nsetup = ['mkdir ro; touch ro/x; chmod 500 ro; sleep 99 &', 'echo no "
                  "network; exit 7', 'touch ~/ran']\n");
    box.check_refused({"a"}, "failed with status 7: no network");
    CHECK_FALSE(path_taken(box.home / "ran"));
}

TEST_CASE("A project's config counts only while it is what was allowed", "[new]") {
    const StartBox box;
    const auto setup_ran = [&](const std::string& name) { return path_taken(box.start(name) / "ran"); };
    CHECK(box.roost({"allow"}).err.contains("no config.toml"));
    box.sh("mkdir .roost; echo \"setup = 'touch ran'\" >.roost/config.toml");
    CHECK(box.roost({"new", "first"}).err.contains("roost allow"));
    CHECK(box.sh("ROOST_ID=first roost allow || echo $?") == "2");
    CHECK_FALSE(setup_ran("a"));
    CHECK(box.ok({"allow"}).contains(".roost/config.toml"));
    CHECK(setup_ran("b"));
    box.ok({"allow", "--revoke"});
    CHECK_FALSE(setup_ran("c"));
    box.ok({"allow", box.tree("c").path});
    box.sh("echo 'oops = 1' >>.roost/config.toml");
    CHECK(box.roost({"allow"}).err.contains("config.toml:2"));
    CHECK_FALSE(setup_ran("d"));
}
