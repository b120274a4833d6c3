// Every verb, key and dashboard action, with one agent and with a large fleet.
// BENCH_REPOSITORY names a real repository to clone for it.

#include <print>

#include "bench/bench.h"
#include "roost/store/record.h"
#include "roost/store/status.h"
#include "roost/util/error.h"
#include "roost/util/format.h"

namespace roost::bench {
namespace {

using Timings = std::vector<std::pair<std::string, double>>;

Timings time_verbs(const Sandbox& box, const std::string& id) {
    Timings timings;
    const auto once = [&](const std::string& command) {
        Strings argv = split("roost " + replace_all(command, "ID", id), ' ');
        settle();
        timings.emplace_back("`" + command + "`", time_of([&] { must(argv); }));
    };
    once("new --name ID task");
    const std::string tree = box.wait_for(id, "idle")["worktree"];
    box.sh(formatted("c . {0}.txt one", id), tree);
    for (const char* command : {"send ID hello",   "result ID",
                                "wait ID",         "ls",
                                "ls --json",       "status ID",
                                "statusline",      "emit note --id ID",
                                "logs ID",         "events ID",
                                "events",          "diff ID",
                                "checkpoints ID",  "rewind ID 2",
                                "conflicts",       "pin ID",
                                "unpin ID",        "park ID",
                                "resume ID",       "wait ID",
                                "kill ID",         "sweep --dry-run",
                                "clear --dry-run", "stop ID --force --delete",
                                "trash",           "undo",
                                "land ID",         "doctor",
                                "daemon stop",     "ls"}) {
        once(command);
    }
    return timings;
}

/// A person at an attached client. Each step lasts from its keys until the screen shows its text.
class Person {
public:
    Person(const Sandbox& box, Timings& timings)
        : m_terminal(box, {"tmux", "attach", "-t", "=home"}, 160, 45), m_timings(timings) {
        m_terminal.wait_for("[home]");
    }

    void step(const std::string& what, const Strings& keys, const std::string& text) {
        settle();
        m_timings.emplace_back(what, time_of([&] { press(keys, text); }));
    }

    void press(const Strings& keys, const std::string& text) const {
        m_terminal.press(keys);
        for (const Time deadline = now() + 30'000; !m_terminal.screen().contains(text);) {
            if (now() > deadline) {
                throw Error(formatted("the screen never showed \"{}\":\n{}", text, m_terminal.screen()));
            }
        }
    }

    void menu(const std::string& what, const std::string& key, const std::string& text) {
        press({"C-b", "G"}, "Sweep landed work");
        step(what, {key}, text);
    }

    void close(const std::string& shown) const {
        m_terminal.press({"q"});
        wait_until("the popup to close", [&] { return !m_terminal.screen().contains(shown); });
    }

private:
    test::Terminal m_terminal;
    Timings& m_timings;
};

void time_keys(const Sandbox& box, Person& person, const std::string& id) {
    person.menu("Key: the task prompt", "n", "New agent in");
    person.step("Key: new", {id, "Enter"}, "started " + id);
    box.wait_for(id, "idle");
    box.ok({"emit", "waiting", "--id", id});
    person.step("Key: jump to the waiting agent", {"C-b", "A"}, "[roost/" + id);
    box.ok({"emit", "idle", "--id", id});
    person.menu("Key: park", "p", "parked " + id);
    box.sh(formatted("c {0} {1}.txt one; git merge -q --squash roost/{1} >/dev/null; git commit -qm {1}",
                     box.status(id)["worktree"].get<std::string>(), id));
    person.menu("Key: the plan of a sweep", "s", "[y/N]");
    person.step("Key: sweep", {"y", "Enter"}, "Press a key");
    person.close("Press a key");
}

void time_dashboard(const Sandbox& box, Person& person, const std::string& id) {
    person.menu("Dashboard: open", "d", "? keys");
    person.press({"n"}, "New agent in");
    person.step("Dashboard: new", {id, "Enter"}, "Started " + id);
    const std::string tree = box.wait_for(id, "idle")["worktree"];
    box.sh(formatted("c . {0}.txt a-line-of-{0}", id), tree);
    person.step("Dashboard: filter", {"/", id, "Enter"}, "/" + id);
    person.press({"r"}, "Reply to");
    person.step("Dashboard: reply", {"hello", "Enter"}, "Sent to");
    box.wait_for(id, "idle");
    person.step("Dashboard: diff", {"Tab", "Tab"}, "a-line-of-" + id);
    person.step("Dashboard: park", {"p"}, "Parked " + id);
    person.step("Dashboard: the plan of a landing", {"L"}, "rebase, check and land");
    person.step("Dashboard: land", {"y"}, "✓ " + id + " landed");
    person.step("Dashboard: undo", {"u"}, "✓ brought back");
    person.step("Dashboard: the plan of a sweep", {"s"}, "sweep 1 agent");
    person.step("Dashboard: sweep", {"y"}, "✓ Removed");
    person.close("? keys");
}

Timings time_everything(const Sandbox& box, const std::string& id) {
    Timings timings = time_verbs(box, id);
    Person person(box, timings);
    time_keys(box, person, id + "-key");
    time_dashboard(box, person, id + "-board");
    return timings;
}

void wide() {
    const std::string real_repository = env("BENCH_REPOSITORY");
    const Sandbox box;
    if (real_repository.empty()) {
        make_repository(box, 300, 20'000);
    } else {
        must({"git", "clone", "-q", real_repository, box.app});
        fs::current_path(box.app);
    }
    box.start_tmux();
    box.tmux({"run-shell", test::source_dir() / "roost.tmux"});
    box.tmux({"set", "-g", "status-left-length", "40"});
    const Timings alone = time_everything(box, "alone");

    box.configure(quiet_agent);
    start_agents(box, "a", 500);
    box.configure(replace_all(quiet_agent, "agent = \"quiet\"", ""));
    store::Record record = store::load_record("a0");
    record.tree.reset();
    record.dir = record.project;
    record.port = record.ports = 0;
    record.ended = now();
    for (int index = 0; index < 4500; ++index) {
        record.id = formatted("old{}", index);
        store::save_record(record);
        store::save_status(record.id, {.state = store::State::done, .since = now(), .exit = 0});
    }
    box.ok({"ls"});
    const Timings crowded = time_everything(box, "crowded");
    std::print("\n| Action | 1 agent | 500 agents, 5,000 records |\n|---|--:|--:|\n");
    for (std::size_t index = 0; index < alone.size(); ++index) {
        std::print("| {} | {:.0f} ms | {:.0f} ms |\n", alone[index].first, alone[index].second, crowded[index].second);
    }
}

const RegisteredBenchmark registered({"wide", wide});

} // namespace
} // namespace roost::bench
