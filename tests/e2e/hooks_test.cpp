#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include "roost/config/hooks.h"
#include "roost/store/hook_queue.h"
#include "roost/store/record.h"
#include "roost/store/session_log.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {
namespace {

void write_hook(const fs::path& file, const std::string& text) {
    make_private_dir(file.parent_path());
    write_file(file, text);
    fs::permissions(file, fs::perms::owner_all);
}

void add_hook(const std::string& name, const std::string& script) {
    write_hook(config_dir() / "hooks" / name, "#!/bin/sh\n" + script + "\n");
}

/// The first script under this heading of the manual.
std::string recipe(const std::string& heading) {
    const std::string manual = read_file(source_dir() / "docs/hooks.md");
    const std::size_t start = manual.find("#!/bin/sh", manual.find("## Recipe: " + heading));
    return manual.substr(start, manual.find("```", start) - start);
}

std::string wait_for_text(const fs::path& file, const std::string& text) {
    wait_until(text + " in " + file.string(), [&] { return read_file_if_present(file).value_or("").contains(text); });
    return read_file(file);
}

/// Takes one HTTP request on a loopback port.
class Receiver {
public:
    Receiver() {
        auto* address = reinterpret_cast<sockaddr*>(&m_address);
        socklen_t size = sizeof m_address;
        REQUIRE(bind(m_socket.get(), address, size) == 0);
        REQUIRE(listen(m_socket.get(), 1) == 0);
        getsockname(m_socket.get(), address, &size);
    }

    std::string url() const { return formatted("http://127.0.0.1:{}/events", ntohs(m_address.sin_port)); }

    std::string request() const {
        pollfd ready{m_socket.get(), POLLIN, 0};
        REQUIRE(poll(&ready, 1, 30000) == 1);
        const Fd peer(accept(m_socket.get(), nullptr, nullptr));
        write_all(peer.get(), "HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n", "the reply");
        return read_all(peer.get(), "the request");
    }

private:
    Fd m_socket{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    sockaddr_in m_address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

TEST_CASE("Each of the six events runs its hooks once and in order", "[hooks][carrier]") {
    const Sandbox sandbox;
    sandbox.make_repository();
    for (const std::string& event : config::hook_events()) {
        add_hook(event + "/note", R"sh(printf '%s\t%s\t%s\t%s\t%s\n' "$@" "$PWD" >>"$HOME/calls")sh");
    }
    const fs::path calls = sandbox.home / "calls";
    sandbox.ok({"new", "ask: may I?", "--name", "a"});
    const std::string tree = sandbox.wait_for("a", "waiting")["worktree"];
    sandbox.ok({"emit", "idle", "--id", "a", "--text", "it's \"$(done)\""});
    sandbox.wait_for("a", "idle");
    sandbox.ok({"park", "a"});
    wait_for_text(calls, "parked\ta");
    sandbox.ok({"kill", "a"});
    wait_for_text(calls, "session_end\ta");
    sandbox.ok({"stop", "a", "--force"});

    Strings events;
    std::map<std::string, Json> details;
    for (const std::string& line : split(wait_for_text(calls, "tree_removed\ta"), '\n')) {
        const Strings given = split(line, '\t');
        REQUIRE(given.size() == 5);
        events.push_back(given[0]);
        details[given[0]] = parse_json(given[3], "the details");
        CHECK(parse_time(given[2]) > 0);
        CHECK(details[given[0]]["worktree"] == tree);
        CHECK(given[4] == (events.size() <= 4 ? tree : sandbox.app.string()));
    }
    CHECK(join(events, " ") == "session_start waiting turn_end parked session_end tree_removed");
    CHECK(details["session_start"]["resumed"] == false);
    CHECK(details["waiting"]["question"] == "may I?");
    CHECK(details["turn_end"]["answer"] == "it's \"$(done)\"");
}

TEST_CASE("A project's hooks run among the user's once they are allowed", "[hooks]") {
    const Sandbox sandbox;
    sandbox.make_repository();
    add_hook("turn_end/10-user", "echo first; exit 3");
    add_hook("turn_end/30-user", R"sh(jq -r '"last " + last.text' "$ROOST_AGENT_DIR/conversation.json")sh");
    add_hook("turn_end/30-user~", "echo backup");
    write_hook(sandbox.app / ".roost/hooks/turn_end/20-project", "#!/bin/sh\necho second >&2\n");
    sandbox.start_idle("ignored");
    CHECK_FALSE(wait_for_text(store::session_log_file("ignored"), "last answer 1").contains("second"));

    sandbox.ok({"allow"});
    sandbox.start_idle("allowed");
    const std::string log = wait_for_text(store::session_log_file("allowed"), "last answer 1");
    CHECK(log.find("\nfirst\n") < log.find("\nsecond\n"));
    CHECK(log.find("\nsecond\n") < log.find("\nlast "));
    CHECK(log.contains("hook turn_end/10-user failed: exit status 3"));
    CHECK_FALSE(log.contains("backup"));
}

TEST_CASE("A sync hook that fails refuses the start and says why", "[hooks]") {
    const Sandbox sandbox;
    sandbox.configure("hook_timeout = 1");
    sandbox.make_repository();
    const auto [script, cause] = GENERATE(table<std::string, std::string>({
        {"#!/bin/sh\necho the database is down >&2\nexit 4\n", "exit status 4\nthe database is down"},
        {"#!/bin/sh\nsleep 600 & sleep 600\n", "timed out"},
        {"#!/bin/sh\r\ntrue\r\n", "CRLF"},
        {"\ufeff#!/bin/sh\ntrue\n", "byte order mark"},
        {"true\n", "#!/bin/sh"},
    }));
    write_hook(config_dir() / "hooks/session_start/sync-check", script);
    const Outcome refused = sandbox.roost({"new", "task", "--name", "a"});
    CHECK(refused.status == 1);
    CHECK(refused.err.contains("sync-check"));
    CHECK(refused.err.contains(cause));
    CHECK_FALSE(path_taken(store::record_dir("a")));
    CHECK(sandbox.sh("git branch --list 'roost/*'").empty());
}

TEST_CASE("A sync hook runs before the agent and can refuse a resume", "[hooks]") {
    const Sandbox sandbox;
    sandbox.make_repository();
    add_hook("session_start/sync-prepare", R"sh(echo ready >prepared; echo "$4" | jq -e '.resumed | not')sh");
    sandbox.ok({"new", "run: cat prepared", "--name", "a"});
    CHECK(sandbox.wait_for("a", "idle")["summary"] == "ready");
    sandbox.ok({"park", "a"});
    CHECK(sandbox.roost({"resume", "a"}).status == 1);
    CHECK(sandbox.status("a")["state"] == "parked");
}

TEST_CASE("A hook that hangs holds up neither the agent nor later hooks", "[hooks]") {
    const Sandbox sandbox;
    add_hook("session_start/slow", R"sh(until [ -e "$HOME/go" ]; do sleep 0.1; done; echo released)sh");
    add_hook("turn_end/quick", "echo quick ran");
    sandbox.start_idle("a");
    CHECK_FALSE(wait_for_text(store::session_log_file("a"), "quick ran").contains("released"));
    write_file(sandbox.home / "go", "");
    wait_for_text(store::session_log_file("a"), "released");
}

TEST_CASE("Hook calls that are still waiting outlast the daemon", "[hooks]") {
    const Sandbox sandbox;
    const bool killed = GENERATE(false, true);
    add_hook("turn_end/sync-note",
             R"sh(until [ -e "$HOME/go" ]; do sleep 0.05; done; echo "$4" | jq -r .answer >>"$HOME/calls")sh");
    sandbox.start_idle("a.b");
    sandbox.sh("for text in two three; do roost emit idle --id a.b --text $text; done; roost status a.b");
    killed ? sandbox.kill_daemon() : void(sandbox.ok({"daemon", "stop"}));
    sandbox.ok({"emit", "idle", "--id", "a.b", "--text", "four"});
    write_file(sandbox.home / "go", "");
    CHECK(wait_for_text(sandbox.home / "calls", "four") == "answer 1\ntwo\nthree\nfour\n");
}

TEST_CASE("A hook call that was queued when the machine went down runs at the next start", "[hooks]") {
    const Sandbox sandbox;
    add_hook("parked/note", R"sh(echo "$1 $2" >>"$HOME/calls")sh");
    store::queue_hook_call(store::make_hook_call("parked", {.id = "a"}, {}));
    sandbox.ok({"ls"});
    CHECK(wait_for_text(sandbox.home / "calls", "\n") == "parked a\n");
    wait_until("the queue to empty", [] { return store::lanes_with_hook_calls().empty(); });
}

TEST_CASE("Hooks that can never run are pointed out", "[hooks]") {
    const Sandbox sandbox;
    add_hook("turn-end/note", "true");
    add_hook("session_start/sync-check", "false");
    fs::permissions(config_dir() / "hooks/session_start/sync-check", fs::perms::owner_read);
    const Outcome started = sandbox.roost({"new", "task"});
    CHECK(started.ok());
    CHECK(started.err.contains("turn_end"));
    CHECK(started.err.contains("chmod +x"));
}

TEST_CASE("The recipe for posting events delivers them", "[hooks]") {
    const Sandbox sandbox;
    const Receiver receiver;
    write_hook(config_dir() / "hooks/turn_end/post", recipe("post events"));
    write_file(config_dir() / "post-url", receiver.url() + "\n");
    sandbox.start_idle("a");
    const std::string request = receiver.request();
    REQUIRE(request.starts_with("POST /events "));
    const Json body = parse_json(request.substr(request.find("\r\n\r\n")), "the body");
    CHECK(body["event"] == "turn_end");
    CHECK(body["id"] == "a");
    CHECK(body["answer"] == "answer 1");
}

TEST_CASE("The recipe for a code index follows each turn and stays out of the diff", "[hooks]") {
    const Sandbox sandbox;
    sandbox.make_repository();
    write_hook(config_dir() / "hooks/turn_end/tags", recipe("a code index"));
    sandbox.ok({"new", "run: echo 'int early() {}' >a.c", "--name", "a"});
    const fs::path tree = sandbox.wait_for("a", "idle")["worktree"].get<std::string>();
    wait_for_text(tree / ".tags", "early\t");
    sandbox.ok({"send", "a", "run: echo 'int late() {}' >>a.c"});
    wait_for_text(tree / ".tags", "late\t");
    CHECK(sandbox.sh("git status --porcelain", tree) == "?? a.c");
    CHECK_FALSE(sandbox.ok({"diff", "a"}).contains(".tags"));
}

} // namespace
} // namespace roost::test
