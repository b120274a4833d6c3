// Random use, with the daemon and the tmux server killed now and then, checked against a model of what must be true.

#include <csignal>
#include <print>
#include <random>

#include "bench/bench.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"

namespace roost::bench {
namespace {

constexpr std::size_t fleet_size = 12;

void expect(bool holds, const std::string& what) {
    if (!holds) {
        throw Error(what);
    }
}

class Soak {
public:
    explicit Soak(std::uint32_t seed) : m_random(seed) {
        m_box.make_repository();
        m_box.start_tmux();
    }

    /// Without `crashes`, one daemon lives through it all, so that any growth shows.
    void step(bool crashes) {
        ++m_steps;
        try {
            act(m_random() % 100, crashes);
            check_states();
        } catch (const Error& error) {
            const std::string events = m_box.sh("roost events | tail -n 40; cat ~/.local/state/roost/run/daemon.log");
            throw Error(formatted("step {}: {}\n{}", m_steps, error.what(), events));
        }
    }

    struct Footprint {
        std::size_t descriptors;
        std::int64_t resident_bytes;
        std::size_t processes;
    };

    /// With the same fleet each time: one idle agent.
    Footprint footprint_at_rest() {
        const Json hold = m_box.start_idle(formatted("hold{}", m_steps), {"--no-worktree"});
        while (!m_agents.empty()) {
            land(std::string(m_agents.begin()->first));
        }
        if (m_split) {
            toggle_carrier();
        }
        wait_until("the control carrier",
                   [&] { return m_box.json({"daemon", "status"})["servers"][0]["carrier"] == "control"; });
        settle();
        const pid_t daemon = m_box.daemon_pid();
        const std::string count = m_box.sh("grep -lszx HOME=$HOME /proc/[0-9]*/environ | wc -l");
        const Footprint footprint{list_dir(formatted("/proc/{}/fd", daemon)).size(),
                                  platform::process_info(daemon)->resident_bytes, std::stoul(count)};
        m_box.ok({"stop", hold["id"], "--force", "--delete"});
        return footprint;
    }

    int steps() const { return m_steps; }

private:
    struct Agent {
        std::string state = "idle";
        Strings lines; ///< what it has committed to its file
    };

    Sandbox m_box;
    std::mt19937 m_random;
    std::map<std::string, Agent> m_agents;
    int m_steps = 0;
    bool m_split = false;

    void act(std::size_t roll, bool crashes) {
        if (m_agents.size() < fleet_size && (roll < 30 || m_agents.empty())) {
            return start();
        }
        auto& [id, agent] = *std::next(m_agents.begin(), static_cast<long>(m_random() % m_agents.size()));
        if (roll < 55) {
            work(id, agent);
        } else if (roll < 67 && agent.state == "idle") {
            m_box.ok({"park", id});
            agent.state = "parked";
        } else if (roll < 75) {
            m_box.ok({"kill", id});
            agent.state = "stopped";
        } else if (roll < 88) {
            land(std::string(id));
        } else if (roll < 92) {
            toggle_carrier();
        } else if (roll < 98 && crashes) {
            m_box.kill_daemon();
        } else if (crashes) {
            crash_tmux();
        }
    }

    void start() {
        const std::string id = formatted("a{}", m_steps);
        m_box.start_idle(id);
        work(id, m_agents[id]);
    }

    void work(const std::string& id, Agent& agent) {
        const std::string line = formatted("step-{}", m_steps);
        if (agent.state == "stopped") {
            m_box.ok({"resume", id});
        }
        m_box.ok({"send", id, formatted("run: echo {0} >>{1}; git add {1}; git commit -qm {0}; echo {0}", line, id)});
        expect(m_box.ok({"result", id, "--timeout", "60"}) == line, id + " gave the wrong answer");
        agent.lines.push_back(line);
        agent.state = "idle";
    }

    void land(const std::string& id) {
        m_box.sh(m_random() % 2 == 0 ? formatted("git merge -q --no-edit roost/{0}", id)
                                     : formatted("git merge -q --squash roost/{0}; git commit -qm {0}", id));
        const Json swept = m_box.json({"sweep", "--force"});
        expect(swept.size() == 1 && swept[0]["id"] == id && swept[0]["branch"] == "removed" &&
                   swept[0]["worktree"] == "removed",
               "sweeping " + id + " gave " + dump_json(swept));
        expect(split(read_file(id), '\n') == m_agents.at(id).lines, "a turn of " + id + " was lost or doubled");
        m_agents.erase(id);
    }

    void toggle_carrier() {
        m_split = !m_split;
        m_box.tmux(m_split ? Strings{"new-window", "-d", "-t", "=home:", "cat"}
                           : Strings{"kill-window", "-a", "-t", "=home:0"});
    }

    void crash_tmux() {
        const pid_t server = std::stoi(m_box.tmux({"display-message", "-p", "#{pid}"}));
        kill(server, SIGKILL);
        for (const auto& [id, agent] : m_agents) {
            m_box.wait_for(id, agent.state == "idle" ? "stopped" : agent.state);
        }
        wait_until("the server to die", [&] { return !platform::process_info(server); });
        m_split = false;
        m_box.start_tmux();
        m_box.ok({"resume", "--all"});
    }

    void check_states() const {
        std::map<std::string, std::string> wanted;
        std::map<std::string, std::string> seen;
        for (const auto& [id, agent] : m_agents) {
            wanted[id] = agent.state;
        }
        try {
            wait_until("the states at rest", [&] {
                seen.clear();
                for (const Json& agent : m_box.json({"ls"})) {
                    seen[agent["id"]] = agent["state"];
                }
                return seen == wanted;
            });
        } catch (const Error&) {
            throw Error(formatted("wanted {}, saw {}", dump_json(wanted), dump_json(seen)));
        }
    }
};

void soak() {
    const Time span = parse_integer(env("SOAK_SECONDS")).value_or(600) * 1000;
    Soak soak(static_cast<std::uint32_t>(parse_integer(env("SOAK_SEED")).value_or(1)));
    const auto go_on = [&](Time length, bool crashes) {
        for (const Time end = now() + length; now() < end;) {
            soak.step(crashes);
        }
        return soak.footprint_at_rest();
    };
    go_on(span / 2, true);
    const auto before = go_on(span / 8, false);
    const auto after = go_on(span * 3 / 8, false);
    const auto megabytes = [](std::int64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
    std::print(
        "{} steps. The daemon went from {:.1f} to {:.1f} MB and from {} to {} descriptors; processes from {} to {}.\n",
        soak.steps(), megabytes(before.resident_bytes), megabytes(after.resident_bytes), before.descriptors,
        after.descriptors, before.processes, after.processes);
    expect(after.descriptors <= before.descriptors && after.processes <= before.processes &&
               after.resident_bytes <= before.resident_bytes + (1 << 20),
           "the daemon grew");
}

const RegisteredBenchmark registered({"soak", soak, false});

} // namespace
} // namespace roost::bench
