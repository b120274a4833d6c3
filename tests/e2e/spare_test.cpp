#include "roost/workspace/spare.h"

#include "roost/workspace/spare_stock.h"
#include "support/start_box.h"

using namespace roost;
using namespace roost::test;

namespace {

/// Long paths make the index large with few files.
struct LargeBox : StartBox {
    const fs::path spares = workspace::spares_dir(data_dir() / "worktrees/app", app / ".git");

    LargeBox() {
        sh(R"sh(long=$(printf 'n%.0s' {1..240}); mkdir -p $long/$long; for n in {1..150}; do echo $n >$long/$long/$n$long; done
                mkdir lib; echo one >lib/g; ln -s f l; git add .; git commit -qm large)sh");
    }

    fs::path await_spare() const {
        wait_until("a spare", [&] { return !workspace::ready_spares(spares).empty(); }, 90s);
        return workspace::ready_spares(spares)[0];
    }

    /// Makes a spare here and now. With `spares = 0` the daemon makes none of its own.
    fs::path make_spare() const {
        configure("spares = 0\n");
        workspace::build_spare(spares, app / ".git", sh("git rev-parse HEAD"));
        return await_spare();
    }

    /// Starts an agent, checks its tree, and returns whether it was made from that spare.
    bool start_uses(const fs::path& spare, const std::string& name) const {
        const Fd held = open_file(spare / "tree/.gitignore", O_RDONLY);
        const fs::path made = start(name);
        check_equals_gits(made, app);
        return fs::equivalent("/proc/self/fd/" + std::to_string(held.get()), made / ".gitignore");
    }
};

} // namespace

TEST_CASE("A start in a large repository leaves a spare that serves the next", "[spare]") {
    const LargeBox box;
    box.start("a");
    const fs::path spare = box.await_spare();
    CHECK(box.sh("git worktree list | wc -l") == "2");
    box.sh("c . f moved; git rm -qr lib; echo file >lib; chmod +x f; mkdir new; echo n >new/n; git add .; git commit "
           "-qm on");
    CHECK(box.start_uses(spare, "b"));
    CHECK(box.start_uses(box.await_spare(), "c"));
}

TEST_CASE("A small repository gets no spare", "[spare]") {
    const StartBox box;
    box.start("a");
    CHECK(list_dir(workspace::spare_orders_dir()).empty());
}

TEST_CASE("A damaged spare never reaches an agent", "[spare]") {
    const LargeBox box;
    const Strings damages{"cp -p tree/f was; sed s/1/9/ was >tree/f; touch -r was tree/f",
                          "echo stray >tree/lib/.env",
                          "rm tree/lib/g",
                          "chmod +x tree/f",
                          "truncate -s 100 index",
                          "rm label",
                          "echo junk >listing",
                          "mv tree/lib ~/lib; ln -s ~/lib tree/lib"};
    std::vector<fs::path> dirs(damages.size());
    const std::string head = box.sh("git rev-parse HEAD");
    parallel_for(
        dirs.size(),
        [&](std::size_t n) { workspace::build_spare(dirs[n] = box.root / std::to_string(n), box.app / ".git", head); },
        dirs.size());
    box.configure("spares = 0\n");
    fs::create_directories(box.spares);
    for (std::size_t n = 0; n < damages.size(); ++n) {
        INFO(damages[n]);
        const fs::path spare = box.spares / "ready-1";
        fs::rename(list_dir(dirs[n]).at(0), spare);
        box.sh(damages[n], spare);
        CHECK_FALSE(box.start_uses(spare, "a" + std::to_string(n)));
        CHECK(workspace::ready_spares(box.spares).empty());
    }
}

TEST_CASE("An outdated spare never reaches an agent", "[spare]") {
    const LargeBox box;
    const fs::path spare = box.make_spare();
    const std::vector<std::pair<std::string, std::string>> changes{
        {"c . lib/.gitattributes 'g text eol=crlf'", "git reset -q --hard HEAD~"},
        {"mkdir -p .git/info; echo 'f text eol=crlf' >.git/info/attributes", "rm .git/info/attributes"},
        {"mkdir ~/.config/git; echo 'f text eol=crlf' >~/.config/git/attributes", "rm ~/.config/git/attributes"},
        {"git config core.autocrlf true", "git config --unset core.autocrlf"},
        {"git sparse-checkout set lib", "git sparse-checkout disable; rm .git/config.worktree"}};
    for (const auto& [change, undo] : changes) {
        INFO(change);
        box.sh(change);
        CHECK_FALSE(box.start_uses(spare, "a" + fingerprint(change)));
        box.sh(undo);
    }
    CHECK(box.start_uses(spare, "unchanged"));
    box.make_spare();
    box.sh("umask 077; roost new private");
    CHECK(box.sh("stat -c %a f", box.tree("private").path) == "600");
}

TEST_CASE("Filtered files are written at the start and not taken from the spare", "[spare]") {
    const LargeBox box;
    box.sh("c . .gitattributes 'f filter=x\nlib/* filter=x'; git config filter.x.smudge 'sed s/^/old/'; git config "
           "filter.x.clean 'sed s/^[a-z]*://'");
    const fs::path spare = box.make_spare();
    box.sh("git config filter.x.smudge 'sed s/^/new:/'; c . lib/g two");
    CHECK(box.start_uses(spare, "a"));
    CHECK(box.sh("head -1 f", box.tree("a").path) == "new:1");
    box.make_spare();
    box.sh("git config filter.x.smudge false; git config filter.x.required true");
    box.check_refused({"b"}, "smudge filter x failed");
}

TEST_CASE("A spare follows its base and goes when it is no longer wanted", "[spare]") {
    const LargeBox box;
    box.start("a");
    box.await_spare();
    box.sh("mkdir -p " + box.spares.string() + "/building-1/tree; touch m{1..300}; git add .; git commit -qm far");
    box.ok({"tend-spares"});
    REQUIRE(list_dir(box.spares).size() == 1);
    CHECK(workspace::read_label(box.await_spare())->commit == box.sh("git rev-parse HEAD"));
    SECTION("unused for a week") {
        box.sh("touch -d '8 days ago' *", workspace::spare_orders_dir());
    }
    SECTION("turned off") {
        box.configure("spares = 0\n");
    }
    box.ok({"tend-spares"});
    CHECK_FALSE(path_taken(box.spares));
    CHECK(list_dir(workspace::spare_orders_dir()).empty());
}
