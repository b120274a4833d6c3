#include "roost/util/paths.h"
#include "support/catch.h"
#include "support/github.h"

using namespace roost;
using namespace roost::test;

TEST_CASE("ls shows a pull request without waiting for the forge", "[forge]") {
    const Sandbox box;
    box.make_repository();
    GitHub github(box);
    github.set(12, "roost/fix", {{"reviewDecision", "APPROVED"}});
    github.stalled = true;
    box.start_idle("fix");
    box.start_idle("other");
    CHECK(box.json({"ls"})[0]["pr"].is_null());
    wait_until("the query", [&] { return github.queries > 0; });
    CHECK_THAT(box.ok({"ls"}), !has("#12"));

    github.stalled = false;
    wait_until("the column", [&] { return box.ok({"ls"}).contains("#12 approved"); });
    CHECK(box.status("fix")["pr"]["number"] == 12);
    CHECK(box.status("other")["pr"].is_null());
    CHECK_THAT(box.ok({"status", "fix"}), has("#12 approved http://github.localhost/me/app/pull/12"));
    CHECK(github.queries <= 2);
}

TEST_CASE("A token that only the shell has fills the request column and is not saved", "[forge]") {
    const Sandbox box;
    box.make_repository();
    GitHub github(box);
    fs::remove(box.home / ".config/gh/hosts.yml");
    github.set(3, "roost/fix");
    box.start_idle("fix");
    box.ok({"ls"});
    wait_until("the failure to be logged",
               [&] { return read_file(run_dir() / "daemon.log").contains("gh auth login"); });

    wait_until("the column",
               [&] { return box.sh("GH_HOST=github.localhost GH_TOKEN=secret roost ls").contains("#3 open"); });
    CHECK(box.sh("grep -rl secret ~/.local /proc/" + std::to_string(box.daemon_pid()) + "/environ || true").empty());
}
