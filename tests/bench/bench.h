#pragma once

#include "roost/util/registry.h"
#include "support/sandbox.h"

namespace roost::bench {

using test::Sandbox;
using test::wait_until;

struct Benchmark {
    std::string_view name;
    void (*run)();
    bool by_default = true;
};

using RegisteredBenchmark = Registered<Benchmark>;

/// Milliseconds.
using Samples = std::vector<double>;

double time_of(const std::function<void()>& work);
double percentile(Samples samples, int percent);
inline double median(const Samples& samples) {
    return percentile(samples, 50);
}

/// One row of the results. Without a baseline there is no ratio.
void report(const std::string& what, double roost, std::optional<double> baseline, std::string_view target,
            std::string_view unit = "ms");

/// Runs a program, and throws if it fails.
void must(const Strings& argv);

/// Waits until roost's background jobs are over, so that they slow neither side.
void settle();

/// Makes `box.app` with this many files of about 1 KB and this many commits, and enters it.
void make_repository(const Sandbox& box, int files, int commits = 1);

/// The path of that repository's file number `index`.
std::string file_name(int index);

/// Agents that cost next to nothing: `quiet` reports idle and then reads its input.
inline constexpr const char* quiet_agent = R"(agent = "quiet"
[agents.quiet]
command = ["sh", "-c", "\"$ROOST_BIN\" emit idle --text ready; exec cat"]
resume = ["sh", "-c", "\"$ROOST_BIN\" emit idle; exec cat"]
)";

/// Starts agents named PREFIX0, PREFIX1 and so on, and waits until none is still starting.
void start_agents(const Sandbox& box, const std::string& prefix, int count, const Strings& more_args = {});

/// Runs `work` in a fresh sandbox on each carrier.
void on_both_carriers(const std::function<void(Sandbox&)>& work);

/// A program on a terminal that we read directly, so that nothing stands between its output and the clock.
class RawTerminal {
public:
    explicit RawTerminal(const Strings& argv);
    ~RawTerminal();

    void type(std::string_view keys) const;

    /// Reads until `text` has come since the last call.
    void await(std::string_view text);

    /// Reads until nothing has come for a moment.
    void drain();

    pid_t pid() const { return m_pid; }

private:
    Fd m_master;
    pid_t m_pid = 0;

    std::string read_within(Duration timeout) const;
};

/// Milliseconds of CPU that the process, and the children that it has reaped, have used.
double cpu_time(pid_t pid);

} // namespace roost::bench
