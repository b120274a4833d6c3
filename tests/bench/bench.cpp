#include "bench/bench.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <print>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"

namespace roost::bench {

double time_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double percentile(Samples samples, int percent) {
    std::ranges::sort(samples);
    return samples.at((samples.size() - 1) * percent / 100);
}

void report(const std::string& what, double roost, std::optional<double> baseline, std::string_view target,
            std::string_view unit) {
    const auto show = [&](double value) {
        return formatted("{:.{}f} {}", value, value < 1 ? 2 : (value < 20 ? 1 : 0), unit);
    };
    std::print("| {} | {} | {} | {} | {} |\n", what, show(roost), baseline ? show(*baseline) : "",
               baseline && roost > 0 ? formatted("{:.1f}x", *baseline / roost) : "", target);
    std::fflush(stdout);
}

void must(const Strings& argv) {
    if (const Outcome outcome = run({.argv = argv}); !outcome.ok()) {
        throw Error(shell_line(argv) + ": " + outcome.reason());
    }
}

void settle() {
    const std::string home = "HOME=" + env("HOME");
    const auto is_job = [&](const platform::ProcessInfo& process) {
        const Strings argv = process.name == "roost" ? platform::process_arguments(process.pid) : Strings{};
        if (argv.size() < 2 || std::ranges::contains(Strings{"serve", "hold", "sink", "dashboard"}, argv[1])) {
            return false;
        }
        // What tmux started, such as a popup, waits for a person.
        const std::string environment = run({.argv = {"cat", formatted("/proc/{}/environ", process.pid)}}).out;
        return environment.contains(home) && !environment.contains("TMUX=");
    };
    // Some jobs start a moment after what caused them.
    Time last_busy = now();
    wait_until(
        "background jobs to end",
        [&] {
            last_busy = std::ranges::any_of(platform::all_processes(), is_job) ? now() : last_busy;
            return now() - last_busy > 400;
        },
        10min);
}

std::string file_name(int index) {
    return formatted("src/part{}/unit{}/file{}.txt", index / 500, index / 20 % 25, index);
}

void make_repository(const Sandbox& box, int files, int commits) {
    std::string stream;
    for (int commit = 0; commit < commits; ++commit) {
        stream += formatted("commit refs/heads/main\ncommitter Test <test@example.invalid> {} +0000\ndata 4\nwork\n",
                            1'600'000'000 + commit * 60);
        for (int step = 0; step < (commit == 0 ? files : 3); ++step) {
            const int index = commit == 0 ? step : (commit * 7919 + step * 104'729) % files;
            std::string text;
            for (int line = 0; line < 25; ++line) {
                text +=
                    formatted("line {} of file {}, revision {}, and padding\n", line, index, line == 12 ? commit : 0);
            }
            stream += formatted("M 100644 inline {}\ndata {}\n{}\n", file_name(index), text.size(), text);
        }
    }
    must({"git", "init", "-q", box.app});
    fs::current_path(box.app);
    if (const Outcome imported = run({.argv = {"git", "fast-import", "--quiet"}, .input = stream}); !imported.ok()) {
        throw Error(imported.reason());
    }
    box.sh("git config gc.auto 0; git reset -q --hard; sleep 1; git update-index -q --really-refresh");
}

void start_agents(const Sandbox& box, const std::string& prefix, int count, const Strings& more_args) {
    parallel_for(count, [&](std::size_t index) {
        Strings args{"new", "--name", prefix + std::to_string(index),
                     "Fix the redirect after login when the session has expired"};
        append(args, more_args);
        box.ok(args);
    });
    wait_until("the agents to start", [&] { return !box.ok({"ls"}).contains(" starting "); }, 2min);
}

void on_both_carriers(const std::function<void(Sandbox&)>& work) {
    for (const char* carrier : {"control", "batch"}) {
        setenv("ROOST_TEST_CARRIER", carrier, 1);
        Sandbox box;
        work(box);
    }
    unsetenv("ROOST_TEST_CARRIER");
}

RawTerminal::RawTerminal(const Strings& argv) : m_master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
    const winsize size{.ws_row = 45, .ws_col = 160};
    if (grantpt(m_master.get()) != 0 || unlockpt(m_master.get()) != 0 ||
        ioctl(m_master.get(), TIOCSWINSZ, &size) != 0) {
        throw_errno("cannot open a terminal");
    }
    m_pid = spawn({.argv = argv}, {.terminal = ptsname(m_master.get())});
}

RawTerminal::~RawTerminal() {
    m_master.close();
    waitpid(m_pid, nullptr, 0);
}

void RawTerminal::type(std::string_view keys) const {
    write_all(m_master.get(), keys, "to the terminal");
}

std::string RawTerminal::read_within(Duration timeout) const {
    pollfd readable{m_master.get(), POLLIN, 0};
    std::array<char, 65536> buffer;
    const bool ready = poll(&readable, 1, static_cast<int>(timeout.count())) > 0;
    return {buffer.data(), static_cast<std::size_t>(
                               ready ? std::max<ssize_t>(read(m_master.get(), buffer.data(), buffer.size()), 0) : 0)};
}

void RawTerminal::await(std::string_view text) {
    for (std::string seen; seen.empty() || !seen.contains(text);) {
        const std::string more = read_within(30s);
        if (more.empty()) {
            throw Error(formatted("the terminal never showed \"{}\"", text));
        }
        seen += more;
    }
}

void RawTerminal::drain() {
    while (!read_within(30ms).empty()) {
    }
}

double cpu_time(pid_t pid) {
    const std::string stat = read_file(formatted("/proc/{}/stat", pid));
    const Strings fields = split(stat.substr(stat.rfind(") ") + 2), ' ');
    double ticks = 0;
    for (std::size_t field = 14; field <= 17; ++field) {
        ticks += std::stod(fields.at(field - 3));
    }
    return ticks * 1000 / static_cast<double>(sysconf(_SC_CLK_TCK));
}

} // namespace roost::bench
