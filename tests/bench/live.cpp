// Tracking agents, against polling tmux.

#include <random>
#include <thread>
#include <unistd.h>

#include "bench/bench.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"
#include "support/ssh_host.h"

namespace roost::bench {
namespace {

constexpr double peer_tick = 300;
constexpr Duration window = 12s;

/// The daemon, what it has reaped, and its running children.
std::vector<platform::ProcessInfo> family_of(pid_t daemon) {
    auto processes = platform::all_processes();
    std::erase_if(processes, [&](const auto& process) { return process.pid != daemon && process.parent != daemon; });
    return processes;
}

/// Percent of a core that each process used while `work` ran.
std::vector<double> load_during(const std::vector<pid_t>& pids, const std::function<void()>& work) {
    std::vector<double> used;
    std::ranges::transform(pids, std::back_inserter(used), cpu_time);
    const double span = time_of(work);
    for (std::size_t index = 0; index < pids.size(); ++index) {
        used[index] = (cpu_time(pids[index]) - used[index]) * 100 / span;
    }
    return used;
}

/// A control client uses no CPU of its own, so the daemon and the children that it reaps are all there is.
void compare_load(const Sandbox& box, const std::string& what, std::string_view target) {
    const pid_t server = std::stoi(box.tmux({"display-message", "-p", "#{pid}"}));
    const pid_t daemon = box.daemon_pid();
    const auto ours = load_during({daemon, server}, [] { std::this_thread::sleep_for(window); });
    double resident = 0;
    for (const auto& process : family_of(daemon)) {
        resident += static_cast<double>(process.resident_bytes) / (1 << 20);
    }
    box.ok({"daemon", "stop"});
    const Strings panes = split(box.tmux({"list-panes", "-a", "-F", "#{pane_id}"}), '\n');
    const auto polling = load_during({getpid(), server}, [&] {
        const auto end = std::chrono::steady_clock::now() + window / 2;
        for (auto tick = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() < end;
             std::this_thread::sleep_until(tick += 500ms)) {
            for (const std::string& pane : panes) {
                run({.argv = {"tmux", "capture-pane", "-p", "-t", pane}});
            }
        }
    });
    report(formatted("CPU of the daemon and its children, {} ({})", what, box.carrier()), ours[0], polling[0], target,
           "%");
    report("... and of the tmux server", ours[1], polling[1], "", "%");
    report("... memory of the daemon and its children", resident, {}, "25 MB", "MB");
}

void show_widget(const Sandbox& box) {
    box.start_tmux();
    box.tmux({"set", "-g", "status-interval", "0", ";", "set", "-g", "status-right", "waiting=#{roost_waiting}."});
}

/// From starting `emit` until the client's terminal receives the new count.
Samples emit_latency(const std::function<void(const std::string&)>& emit) {
    RawTerminal client({"tmux", "attach", "-t", "=home"});
    client.await("waiting=0.");
    Samples samples;
    for (int round = 0; round < 100; ++round) {
        client.drain();
        samples.push_back(time_of([&] {
            emit(round % 2 == 0 ? "waiting" : "working");
            client.await(round % 2 == 0 ? "waiting=1." : "waiting=0.");
        }));
    }
    return samples;
}

void compare_ls(const Strings& argv) {
    Samples ours;
    Samples plain;
    for (int round = 0; round < 200; ++round) {
        ours.push_back(time_of([&] { must(argv); }));
        plain.push_back(time_of([] { must({"tmux", "list-panes", "-a"}); }));
    }
    report(formatted("`{}`, 200 agents", join({argv.begin() + 1, argv.end()}, " ")), median(ours), median(plain),
           "0.67x");
}

void time_dashboard() {
    Samples first;
    Samples keys;
    for (int round = 0; round < 10; ++round) {
        std::optional<RawTerminal> dashboard;
        first.push_back(time_of([&] {
            dashboard.emplace(Strings{"roost"});
            dashboard->await("ready");
        }));
        for (int key = 0; key < 10; ++key) {
            dashboard->drain();
            keys.push_back(time_of([&] {
                dashboard->type("j");
                dashboard->await("");
            }));
        }
        if (round == 0) {
            settle();
            report("Dashboard CPU at rest", load_during({dashboard->pid()}, [] { std::this_thread::sleep_for(5s); })[0],
                   {}, "", "%");
        }
    }
    report("Dashboard, first paint with 200 agents", median(first), {}, "50 ms");
    report("Dashboard, key to paint, p95", percentile(keys, 95), {}, "16 ms");
}

void idle_fleet() {
    on_both_carriers([](Sandbox& box) {
        box.configure(formatted("notify = []\n{}", quiet_agent));
        show_widget(box);
        start_agents(box, "a", 200);
        settle();
        const Samples samples =
            emit_latency([](const std::string& state) { must({"roost", "emit", state, "--id", "a7"}); });
        report(formatted("`emit` to a client's status line, 200 agents, p95 ({})", box.carrier()),
               percentile(samples, 95), peer_tick, "25 ms");
        box.ok({"emit", "idle", "--id", "a7"});
        if (box.carrier() == "control") {
            compare_ls({"roost", "ls"});
            compare_ls({"roost", "ls", "--json"});
            time_dashboard();
        }
        settle();
        std::this_thread::sleep_for(6s);
        compare_load(box, "200 idle agents", "0.5%");
    });
}

/// Stands in for claude under its real screen rules: a recorded screen with a spinner, ten times a second.
/// A line of input turns it into a recorded question, and the next one back.
constexpr const char* spinner = R"sh(show() { printf '\e[2J\e[H%s' "$(cat "$SCREENS/claude-$1.txt")"; }
show working
for ((i = 0; ; i++)); do
    printf '\e[1;1H%s' $((i % 10))
    if read -r -s -t 0.1; then printf '\e[2J\e[H%s' "$QUESTION"; read -r -s; show working; elif [ $? -le 128 ]; then exit; fi
done)sh";

void busy_fleet() {
    on_both_carriers([](Sandbox& box) {
        const fs::path screens = test::source_dir() / "tests/fixtures/screens";
        setenv("SCREENS", screens.c_str(), 1);
        setenv("QUESTION", read_file(screens / "claude-permission.txt").c_str(), 1);
        write_file(box.bin / "claude", formatted("#!/bin/bash\n{}", spinner));
        fs::permissions(box.bin / "claude", fs::perms::owner_all);
        box.configure("agent = \"claude\"\nnotify = []\n[agents.claude]\nhooks = false\n");
        start_agents(box, "a", 100);
        settle();
        std::mt19937 random(1);
        Samples samples;
        for (int round = 0; round < 30; ++round) {
            const std::string id = formatted("a{}", round);
            const std::string pane = box.wait_for(id, "working")["pane"];
            std::this_thread::sleep_for(Duration(random() % 200));
            samples.push_back(time_of([&] {
                must({"tmux", "send-keys", "-t", pane, "Enter"});
                ipc::wait_until({id}, [](const auto& agents) { return agents[0].state == store::State::waiting; }, 30s);
            }));
            must({"tmux", "send-keys", "-t", pane, "Enter"});
        }
        report(formatted("A question seen only on the screen, 100 busy agents ({})", box.carrier()), median(samples),
               peer_tick, "150 ms");
        settle();
        compare_load(box, "100 spinners", "10x");
    });
}

void hosts() {
    const Sandbox box;
    std::vector<std::unique_ptr<test::SshHost>> machines;
    std::string tables;
    for (int index = 0; index < 5; ++index) {
        machines.push_back(std::make_unique<test::SshHost>(box, formatted("host{}", index)));
        machines.back()->sh("for i in $(seq 40); do roost new --name a$i task; done");
        tables += machines.back()->table();
    }
    box.configure("notify = []\n" + tables);
    show_widget(box);
    box.ok({"key", "loaded"});
    wait_until("every host's agents", [&] { return box.ok({"statusline"}) == "200 idle"; });
    const Samples samples = emit_latency([&](const std::string& state) {
        run({.argv = {"roost", "emit", state, "--id", "a7"}, .environment = machines[2]->environment});
    });
    report("A remote `emit` to the local status line, 5 hosts of 40, p95", percentile(samples, 95), {}, "50 ms");
    box.ok({"daemon", "stop"});
}

const RegisteredBenchmark idle({"idle", idle_fleet});
const RegisteredBenchmark busy({"busy", busy_fleet});
const RegisteredBenchmark remote({"hosts", hosts});

} // namespace
} // namespace roost::bench
