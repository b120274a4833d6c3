#include "support/catch.h"
#include "support/inside.h"

using namespace roost;
using test::Sandbox;

TEST_CASE("an adopted tree is listed and never deleted", "[adopt]") {
    const Sandbox box;
    box.make_repository();
    const std::string fork = box.sh("git rev-parse HEAD");
    box.sh("git worktree add -q -b hotfix '../By Hand'; c '../By Hand' g fix; c . h later");
    CHECK(box.ok({"adopt", "../By Hand"}) == "by-hand");
    CHECK(box.sh("roost adopt", box.root / "By Hand") == "by-hand");
    const Json agent = box.status("by-hand");
    CHECK(agent.at("managed") == false);
    CHECK(agent.at("project") == box.app.native());
    CHECK(agent.at("branch") == "hotfix");
    CHECK(agent.at("base") == fork);
    CHECK(box.ok({"ls"}).contains("unmanaged"));
    box.ok({"resume", "by-hand"});
    box.wait_for("by-hand", "idle");
    CHECK(test::inside(box, "by-hand", "cat g").out == "fix");

    box.sh("git merge -q --no-edit hotfix");
    for (const Strings& removal :
         std::vector<Strings>{{"sweep"}, {"clear"}, {"stop", "by-hand", "--branch", "delete"}}) {
        box.sh("roost adopt '../By Hand'; roost kill by-hand; roost " + shell_line(removal) + " --force || true");
        CHECK(box.sh("git show hotfix:g; git -C '../By Hand' branch --show-current") == "fix\nhotfix");
    }
}

TEST_CASE("adopt refuses what is no linked tree or live pane", "[adopt]") {
    const Sandbox box;
    box.make_repository();
    const std::string pane = box.start_idle("taken").at("pane");
    box.sh("git worktree add -q --detach ../loose");
    for (const Strings& args : std::vector<Strings>{{"adopt"},
                                                    {"adopt", box.home},
                                                    {"adopt", "missing"},
                                                    {"adopt", "%999"},
                                                    {"adopt", pane},
                                                    {"adopt", "../loose", "--name", "taken"}}) {
        INFO(shell_line(args));
        CHECK(box.roost(args).status == 1);
    }
    CHECK(box.json({"ls"}).size() == 1);
    CHECK(box.status(box.ok({"adopt", "../loose"})).at("branch").is_null());
}

TEST_CASE("an adopted pane is tracked and bound by the limits", "[adopt][carrier]") {
    const Sandbox box;
    box.make_repository();
    box.start_tmux();
    box.configure("max_children = 0\n[agents.mine]\ncommand = ['mine']\n");
    write_file(box.bin / "mine", "#!/bin/sh\necho ready\nwhile read -r line; do eval \"$line\"; done\n");
    box.sh("chmod +x " + shell_quote((box.bin / "mine").native()) + "; git worktree add -q ../side");
    const std::string pane =
        box.tmux({"new-session", "-dP", "-F", "#{pane_id}", "-c", box.root / "side", box.bin / "mine"});
    test::wait_until("the program", [&] { return box.tmux({"capture-pane", "-p", "-t", pane}).contains("ready"); });
    CHECK(box.ok({"adopt", pane}) == "side");
    const Json agent = box.status("side");
    CHECK(agent.at("agent") == "mine");
    CHECK(agent.at("pane") == pane);
    CHECK(agent.at("branch") == "side");
    box.tmux({"send-keys", "-t", pane, "roost new x; roost emit waiting --text \"code $?\"", "Enter"});
    CHECK(box.wait_for("side", "waiting").at("question") == "code 2");
    box.tmux({"send-keys", "-t", pane, "exit 3", "Enter"});
    CHECK(box.wait_for("side", "failed").at("exit") == 3);
}
