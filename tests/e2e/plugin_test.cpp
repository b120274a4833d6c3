#include "roost/util/paths.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {
namespace {

const std::string status_line =
    "set -g status-right-length 80\nset -g status-right '<#{roost_status}|#{roost_state}|#{roost_branch}>'\n"
    "set -g status-left-length 30\nset -g status-interval 0\nset -s escape-time 0\n";

std::string load_plugin() {
    return "run-shell " + shell_quote((source_dir() / "roost.tmux").native()) + "\n";
}

/// Until it has gone, it would take the next keys.
void close_popup(const Terminal& person) {
    person.wait_for("Press a key");
    person.press({"q"});
    wait_until("the popup to close", [&] { return !person.screen().contains("Press a key"); });
}

/// A person at a real client, in the session `home`.
class Person : public Terminal {
public:
    explicit Person(const Sandbox& box, const std::string& config = "", std::string prefix = "C-b")
        : Terminal(box, with_config(box, config)), m_prefix(std::move(prefix)) {
        wait_for("[home]");
        wait_until("the plugin", [&] { return box.tmux({"list-keys", "-N"}).contains("roost: "); });
    }

    void key(const std::string& name) const { press({m_prefix, name}); }

    void menu(const std::string& item) const {
        key("G");
        wait_for("Sweep landed work");
        press({item});
    }

private:
    std::string m_prefix;

    static Strings with_config(const Sandbox& box, const std::string& config) {
        write_file(box.home / ".tmux.conf", status_line + config + load_plugin());
        return {"tmux", "new-session", "-s", "home"};
    }
};

} // namespace

TEST_CASE("the whole job runs from the keys", "[plugin][carrier]") {
    const Sandbox box;
    box.make_repository();
    box.sh("echo 'export FROM_PROFILE=yes' >>~/.profile");
    const Person person(box);

    person.menu("n");
    person.wait_for("New agent in");
    person.type("ask: Ship it's #(touch ran) 100%d;");
    person.press({"Enter"});
    person.wait_for("1 waiting");
    const Json agent = box.json({"ls"})[0];
    const std::string id = agent["id"];
    CHECK(agent["task"] == "ask: Ship it's #(touch ran) 100%d;");

    person.key("A");
    person.wait_for("|waiting|roost/" + id + ">");
    person.type("yes\nrun: echo $FROM_PROFILE >g; git add g; git commit -qm work; echo committed\n");
    wait_until("the commit", [&] { return box.status(id)["summary"] == "committed"; });

    person.menu("p");
    person.wait_for("<1 parked||>");
    person.wait_for("[home]");
    box.sh("git merge -q roost/" + id);
    CHECK(read_file("g") == "yes\n");

    person.menu("s");
    person.wait_for("[y/N]");
    person.type("y\n");
    close_popup(person);
    person.wait_for("<||>");
    CHECK(box.sh("git worktree list | wc -l; git branch --list 'roost/*'") == "1");

    person.menu("u");
    person.wait_for("Press a key");
    CHECK(box.status(id)["state"] == "parked");
    CHECK(box.sh("find . -name ran", box.root).empty());
}

TEST_CASE("killing the watched agent returns to the previous session", "[plugin][carrier]") {
    const Sandbox box;
    const Person person(box);
    box.start_idle("a");
    box.start_idle("b");
    person.type("roost attach a\n");
    person.wait_for("[roost/a]");
    box.sh("TMUX=$(tmux display -p '#{socket_path},#{pid},0') roost attach --next");
    person.wait_for("[roost/b]");
    person.menu("l");
    person.wait_for("[roost/a]");
    person.menu("l");
    person.wait_for("[roost/b]");

    person.menu("k");
    person.wait_for("Kill this agent?");
    person.press({"y"});
    box.wait_for("b", "stopped");
    person.wait_for("[roost/a]");
    box.ok({"kill", "a"});
    person.wait_for("[home]");
}

TEST_CASE("the server survives a watched agent that ends with focus reports on", "[plugin][carrier]") {
    const Sandbox box;
    const Person person(box, "set -s focus-events on\n");
    const std::string server = box.tmux({"display-message", "-p", "#{pid}"});
    for (const std::string way : {"exit", "kill", "full-screen"}) {
        const std::string modes = way == "full-screen" ? "\\033[?1049h\\033[?1004h" : "\\033[?1004h";
        box.ok({"new", "--name", way, "--agent", "sh", "stty -echo; printf '" + modes + "last words\\n'; read x", "--",
                "-c"});
        CHECK(box.wait_for(way, "idle")["summary"] == "last words");
        person.type("roost attach " + way + "\n");
        person.wait_for("[roost/" + way + "]");
        way == "exit" ? person.press({"Enter"}) : void(box.ok({"kill", way}));
        const fs::path record = box.wait_for(way, way == "exit" ? "done" : "stopped")["record"];
        person.wait_for("[home]");
        CHECK_THAT(read_file(record / "agent.log"), has("last words"));
    }
    CHECK(box.tmux({"display-message", "-p", "#{pid}"}) == server);
}

TEST_CASE("someone with no other session stays in tmux", "[plugin][carrier]") {
    const Sandbox box;
    box.start_idle("a");
    const Terminal person(box, {"roost", "attach", "a"});
    person.wait_for("answer 1");
    box.ok({"park", "a"});
    person.wait_for("[shell]");
}

TEST_CASE("stepping through sessions passes over the hub", "[plugin]") {
    const Sandbox box;
    const Person person(box);
    box.start_idle("a");
    CHECK(box.json({"daemon", "status"})["servers"][0]["carrier"] == box.carrier());
    person.key("(");
    person.wait_for("[roost/a]");
    person.key(")");
    person.wait_for("[home]");
}

TEST_CASE("errors from a key show in tmux and the task is not lost", "[plugin][carrier]") {
    const Sandbox box;
    const Person person(box);
    person.key("A");
    person.wait_for("no agent is waiting");
    person.menu("p");
    person.wait_for("not an agent's session");
    box.configure("agent = \"no-such-#(agent)-100%d\"\n");
    person.menu("n");
    person.wait_for("New agent in");
    person.type("a long thought\r");
    person.wait_for("no-such-#(agent)-100%d");
    CHECK(read_file(state_dir() / "last-task") == "a long thought");
}

TEST_CASE("the plugin takes no bound key and may load twice", "[plugin]") {
    const Sandbox box;
    const Person person(box, "bind A display-message mine\n");
    const std::string keys = box.tmux({"list-keys"});
    box.tmux({"run-shell", source_dir() / "roost.tmux"});
    CHECK(box.tmux({"list-keys"}) == keys);
    person.key("A");
    person.wait_for("mine");
}

TEST_CASE("the menu says so when the terminal is too short for it", "[plugin]") {
    const Sandbox box;
    const Person person(box);
    const auto open_at = [&](const std::string& rows) {
        person.tmux({"resize-window", "-y", rows});
        wait_until("the new size",
                   [&] { return box.tmux({"list-clients", "-t", "=home", "-F", "#{client_height}"}) == rows; });
        person.key("G");
    };
    open_at("14");
    CHECK_THAT(person.wait_for("the menu needs"), !has("New agent"));
    open_at("15");
    CHECK_THAT(person.wait_for("New agent"), has("Undo the last removal"));
}

TEST_CASE("a clone with no program offers to build it", "[plugin]") {
    const Sandbox box;
    // As TPM leaves it, with a stand-in for the build that fails once.
    const fs::path clone = box.home / "my plugins/roost";
    fs::create_directories(clone / "scripts");
    box.sh(shell_line({"cp", "-a", source_dir() / "roost.tmux", source_dir() / "tmux-plugin", clone}));
    write_file(clone / "scripts/build", "#!/bin/sh\ncd \"${0%/*}/..\"\n"
                                        "mkdir build && { echo 'no compiler' >&2; exit 1; }\n" +
                                            shell_line({"ln", "-s", roost_binary(), "build/roost"}) + "\n");
    fs::permissions(clone / "scripts/build", fs::perms::owner_all);
    write_file(box.home / "tpm", "for file in ~/my\\ plugins/*/*.tmux; do \"$file\" >/dev/null 2>&1; done\n");
    write_file(box.home / ".tmux.conf", status_line + "run-shell 'sh ~/tpm'\n");
    const fs::path tools = make_private_dir(box.root / "without-roost");
    for (const char* tool : {"bash", "dirname", "grep", "ln", "mkdir", "readlink", "sh", "tmux"}) {
        fs::create_symlink(find_program(tool).value(), tools / tool);
    }
    const Terminal person(box, {"env", "PATH=" + tools.native(), "tmux", "new-session", "-s", "home"});
    const auto accept_offer = [&](const std::string& key, const std::string& outcome) {
        person.wait_for("<roost: press prefix G to build it|");
        person.press({"C-b", key});
        person.wait_for("Build it now?");
        person.press({"y"});
        CHECK_THAT(person.wait_for("Press a key"), has(outcome));
        close_popup(person);
    };

    accept_offer("A", "no compiler");
    accept_offer("G", "roost is ready");
    person.wait_for("<||>");
    person.press({"C-b", "G"});
    person.wait_for("Sweep landed work");
    person.press({"w"});
    person.wait_for("no agent is waiting");
}

TEST_CASE("it lives beside an opinionated tmux config", "[plugin][carrier]") {
    const Sandbox box;
    box.make_repository();
    const fs::path odd = make_private_dir(box.root / "it's #{odd} $x");
    fs::create_symlink(roost_binary(), odd / "roost");
    box.sh("mkdir -p ~/.config/fish; echo 'echo hello; set -gx FROM_FISH yes' >~/.config/fish/config.fish");
    box.sh("mkdir -p ~/.local/share/fish/generated_completions");
    const Person person(box,
                        "set -g prefix C-a\nset -g base-index 1\nset -gw pane-base-index 1\nset -gw remain-on-exit on\n"
                        "set -g default-shell /usr/bin/fish\nset -g default-command 'exec fish'\n"
                        "set -g @roost-bin \"" +
                            replace_all((odd / "roost").native(), "$", "\\$") + "\"\n",
                        "C-a");
    // As tmux-resurrect leaves it: an old agent's name, with a shell in it.
    box.tmux({"set-option", "-g", "destroy-unattached", "on", ";", "new-session", "-d", "-s",
              "roost/run-echo-from-fish", "cat", ";", "set-option", "-t",
              "=roost/run-echo-from-fish:", "destroy-unattached", "off"});
    person.menu("n");
    person.wait_for("New agent in");
    person.type("run: echo $FROM_FISH\r");
    person.wait_for("1 idle");
    CHECK(box.status("run-echo-from-fish")["summary"] == "yes");
    CHECK(box.json({"daemon", "status"})["servers"][0]["carrier"] == box.carrier());
    person.menu("P");
    person.wait_for("1 parked");
    CHECK(box.tmux({"list-panes", "-t", "=roost/run-echo-from-fish:", "-F", "#{pane_start_command}"}) == "cat");
    wait_until("the hub to go", [&] { return !box.tmux({"list-sessions"}).contains("_roost"); });
}

} // namespace roost::test
