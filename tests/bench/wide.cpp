// Every verb, with one agent and with a large fleet. BENCH_REPOSITORY names a real repository to clone for it.

#include <fmt/format.h>

#include "bench/bench.h"
#include "roost/store/record.h"
#include "roost/store/status.h"

namespace roost::bench {
namespace {

using Timings = std::vector<std::pair<std::string, double>>;

Timings time_verbs(const Sandbox& box, const std::string& id) {
    Timings timings;
    const auto once = [&](const std::string& command) {
        Strings argv = split("roost " + replace_all(command, "ID", id), ' ');
        settle();
        timings.emplace_back(command, time_of([&] { must(argv); }));
    };
    once("new --name ID --agent toy task");
    const std::string tree = box.wait_for(id, "idle")["worktree"];
    box.sh(fmt::format("c . {0}.txt one", id), tree);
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

void wide() {
    const std::string real_repository = env("BENCH_REPOSITORY");
    const Sandbox box;
    box.configure(quiet_agent);
    if (real_repository.empty()) {
        make_repository(box, 300, 20'000);
    } else {
        must({"git", "clone", "-q", real_repository, box.app});
        fs::current_path(box.app);
    }
    box.start_tmux();
    box.tmux({"run-shell", test::source_dir() / "roost.tmux"});
    const Timings alone = time_verbs(box, "alone");

    start_agents(box, "a", 500);
    store::Record record = store::load_record("a0");
    record.tree.reset();
    record.dir = record.project;
    record.port = record.ports = 0;
    record.ended = now();
    for (int index = 0; index < 4500; ++index) {
        record.id = fmt::format("old{}", index);
        store::save_record(record);
        store::save_status(record.id, {.state = store::State::done, .since = now(), .exit = 0});
    }
    box.ok({"ls"});
    const Timings crowded = time_verbs(box, "crowded");
    fmt::print("\n| Verb | 1 agent | 500 agents, 5,000 records |\n|---|--:|--:|\n");
    for (std::size_t index = 0; index < alone.size(); ++index) {
        fmt::print("| `{}` | {:.0f} ms | {:.0f} ms |\n", alone[index].first, alone[index].second,
                   crowded[index].second);
    }
}

const RegisteredBenchmark registered({"wide", wide});

} // namespace
} // namespace roost::bench
