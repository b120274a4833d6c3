#include "support/start_box.h"

using namespace roost;
using namespace roost::test;

namespace {

/// One change of each kind.
constexpr const char* edits = R"sh(
    mkdir d e; for n in gone moved mode kept d/x e/x tofolder crlf; do echo $n >$n; done
    echo 'crlf text eol=lf' >.gitattributes; git add .; git commit -qm more
    echo staged >>f; git add f; echo unstaged >>f
    rm gone; git mv moved renamed; chmod +x mode; git rm -q --cached kept; printf 'a\r\nb\r\n' >crlf
    rm -r d; echo file >d; rm tofolder; mkdir tofolder; echo in >tofolder/y
    mkdir ../outside; echo safe >../outside/x; rm -r e; ln -s "$PWD/../outside" e
    echo soon >intended; git add -N intended; echo brief >added; git add added; rm added
    mkdir -p new/deep; printf '\0\1' >new/deep/binary; echo odd >$':(top) *\n"'; echo secret >.env)sh";

constexpr const char* describe = R"sh(git status --porcelain=v2 -uall; git diff --cached
    find . \( -name .git -o -name .env \) -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} + | sort)sh";

} // namespace

TEST_CASE("Changes of every kind move as they were and ignored files stay", "[new]") {
    const StartBox box;
    box.sh("echo other >>f; git stash -q");
    box.sh(edits);
    const std::string before = box.sh(describe);
    const fs::path tree = box.start("a", {"--with-changes"});
    CHECK(box.sh(describe, tree) == before);
    CHECK(box.sh("git status --porcelain -uall --ignored; git stash list | wc -l; cat ../outside/x") ==
          "!! .env\n1\nsafe");
    CHECK_FALSE(path_taken(tree / ".env"));
    CHECK_FALSE(path_taken(box.app / "new"));
}

TEST_CASE("Whatever fails the user keeps their changes exactly", "[new]") {
    const StartBox box;
    box.sh(edits);
    box.configure("setup = 'rm f; false'\n");
    box.check_refused({"--with-changes"}, "setup command");
    box.configure("setup = 'touch ~/reached; sleep 99'\n");
    const std::string before = box.footprint();
    box.signal_start({"--with-changes"}, SIGINT);
    CHECK(box.footprint() == before);
}

TEST_CASE("With nothing to move or a merge under way nothing starts", "[new]") {
    const StartBox box;
    box.sh("echo secret >.env");
    box.check_refused({"--with-changes"}, "no changes to move");
    box.sh("git switch -qc side; c . g side; git switch -q main; git merge -q --no-ff --no-commit side");
    box.check_refused({"--with-changes"}, "middle of a merge");
}

TEST_CASE("Nested repositories and force-added ignored files are not taken from the checkout", "[new]") {
    const StartBox box;
    box.sh("git init -q inner; c inner g one; echo key >.env; git add -f .env; mkdir sub; echo x >sub/n; echo y >top");
    const fs::path tree = box.start("a", {"--with-changes", "--dir", "sub"});
    CHECK(box.sh("git status --porcelain -uall", tree) == "A  .env\n?? sub/n\n?? top");
    CHECK(box.sh("git status --porcelain; cat .env inner/g; ls -d sub") == "?? inner/\nkey\none\nsub");
}

TEST_CASE("An edit made while the agent starts is not reset away", "[new]") {
    const StartBox box;
    box.sh("echo first >>f");
    box.configure("setup = 'echo late >>\"$ROOST_REPO/f\"'\n");
    CHECK(box.roost({"new", "a", "--with-changes"}).err.contains("edited in the meantime"));
    CHECK(box.sh("tail -2 f") == "first\nlate");
}

TEST_CASE("Changes are merged onto another base or refused on a conflict", "[new]") {
    const StartBox box;
    box.sh(
        "git switch -qc side; sed -i 1s/1/one/ f; echo theirs >g; git add .; git commit -qm side; git switch -q main");
    box.sh("sed -i 1s/1/uno/ f");
    box.check_refused({"--with-changes", "--base", "side"}, "Your checkout is as it was");
    box.sh("git checkout -q f; echo mine >g");
    box.check_refused({"--with-changes", "--base", "side"}, "its own version");
    box.sh("mv g h; sed -i 3s/3/three/ f; git add f; echo end >>f");
    const fs::path tree = box.start("a", {"--with-changes", "--base", "side"});
    CHECK(box.sh("git show :f | grep '[a-z]'; grep '[a-z]' f; git status --porcelain", tree) ==
          "one\nthree\none\nthree\nend\nMM f\n?? h");
    CHECK(box.sh("git status --porcelain").empty());
}

TEST_CASE("Changes stay in the checkout if a setup command alters their copy", "[new]") {
    const StartBox box;
    box.sh("echo staged >>f; git add f; echo mine >>f; echo new >g");
    box.configure("setup = '" + GENERATE(as<std::string>(), "git checkout -q f", "git clean -fq", "git reset -q") +
                  "'");
    CHECK(box.roost({"new", "a", "--with-changes"}).err.contains("a setup command has altered"));
    CHECK(box.sh("git status --porcelain") == "MM f\n?? g");
    box.configure("setup = 'echo other >h; git status'");
    box.start("b", {"--with-changes"});
    CHECK(box.sh("git status --porcelain").empty());
}

TEST_CASE("Changes are merged with the commits of a branch that is used again", "[new]") {
    const StartBox box;
    box.sh("c . f committed", box.start("a"));
    box.sh("roost stop a --force; sed -i 1s/1/one/ f");
    CHECK(box.sh("grep '[a-z]' f", box.start("a", {"--with-changes"})) == "one\ncommitted");
}

TEST_CASE("The resolution of a paused rebase is not moved away", "[new]") {
    const StartBox box;
    box.sh("git branch side; c . f ours; git switch -q side; c . f theirs; git rebase -q main || git add f");
    box.check_refused({"--with-changes"}, "in the middle of a rebase");
}
