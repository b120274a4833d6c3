#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <thread>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/unicode.h"
#include "roost/workspace/furnish.h"

namespace roost::workspace {
namespace {

/// Shows what commands write. It is a file and not a pipe, so that a server they leave running can go on writing.
class Output {
public:
    explicit Output(Console& console)
        : m_console(console), m_writer(open_file(m_file.path(), O_WRONLY | O_CREAT | O_APPEND)),
          m_reader(open_file(m_file.path(), O_RDONLY)) {
        fs::remove(m_file.path());
    }

    int fd() const { return m_writer.get(); }

    /// Shows the whole lines, and an unfinished one, such as a progress bar, as progress.
    void relay() {
        m_unshown += read_all(m_reader.get(), "the setup's output");
        const std::size_t end = m_unshown.rfind('\n') + 1;
        for (const std::string& line : split(std::string_view(m_unshown).substr(0, end), '\n')) {
            if (const std::string_view shown = last_drawn(line); !trim(shown).empty()) {
                m_last_line = one_line(shown, 300);
                m_console.note("  " + std::string(shown));
            }
        }
        m_unshown.erase(0, end);
        m_console.progress(std::string(last_drawn(m_unshown)));
    }

    /// Shows the rest, and returns the command's last line.
    std::string finish() {
        relay();
        m_unshown += '\n';
        relay();
        return std::exchange(m_last_line, {});
    }

private:
    Console& m_console;
    ScratchFile m_file;
    Fd m_writer;
    Fd m_reader;
    std::string m_unshown;
    std::string m_last_line;

    static std::string_view last_drawn(std::string_view line) {
        line = line.substr(0, line.find_last_not_of('\r') + 1);
        return line.substr(line.rfind('\r') + 1);
    }
};

/// Kills the process groups that it was told of unless it is dismissed, also when roost itself is killed.
class Reaper {
public:
    Reaper()
        : m_pid(spawn(
              {.argv = {"/bin/sh", "-c", R"(while read -r id; do set -- "$@" "-$id"; done; kill -s KILL -- "$@")"},
               .own_session = true},
              {.in = m_pipe.reader.get()})) {}

    ~Reaper() {
        m_pipe.writer.close();
        waitpid(m_pid, nullptr, 0);
    }

    void watch(pid_t group) const { write_all(m_pipe.writer.get(), formatted("{}\n", group), "to a helper process"); }
    void dismiss() const { kill(m_pid, SIGKILL); }

private:
    Pipe m_pipe;
    pid_t m_pid;
};

/// Its exit status. An interruption is passed on, and the command has two seconds to act on it.
int await(pid_t pid, Output& output) {
    int status = 0;
    Time asked = 0;
    for (Duration pause = 1ms; waitpid(pid, &status, WNOHANG) == 0; pause = std::min(pause + 1ms, Duration(30))) {
        if (interrupted() && asked == 0) {
            kill(-pid, SIGTERM);
            asked = now();
        } else if (asked != 0 && now() - asked > 2000) {
            kill(-pid, SIGKILL);
        }
        output.relay();
        std::this_thread::sleep_for(pause);
    }
    return exit_status(status);
}

/// Runs commands in turn. What they leave running ends with it, unless it is told to `leave_running`.
class Runner {
public:
    Runner(const fs::path& dir, const Environment& environment, Console& console)
        : m_command{.dir = dir, .environment = environment, .own_session = true}, m_console(console),
          m_output(console) {}

    /// Its exit status and its last line.
    std::pair<int, std::string> run(const std::string& label, const std::string& line) {
        m_console.note(formatted("{}: {}", label, one_line(line, 200)));
        m_command.argv = {"/bin/sh", "-c", "--", line};
        const pid_t pid = spawn(m_command, {.out = m_output.fd(), .err = m_output.fd()});
        m_reaper.watch(pid);
        const int status = await(pid, m_output);
        std::string last_line = m_output.finish();
        throw_if_interrupted();
        return {status, std::move(last_line)};
    }

    void set_up(const Strings& commands) {
        for (std::size_t index = 0; index < commands.size(); ++index) {
            const auto [status, last_line] = run(formatted("Setup {}/{}", index + 1, commands.size()), commands[index]);
            if (status != 0) {
                throw Error(formatted("the setup command `{}` failed with status {}{}", one_line(commands[index], 200),
                                      status, last_line.empty() ? "" : ": " + last_line),
                            "Fix the command, or the `setup` key, and try again.");
            }
        }
    }

    void leave_running() const { m_reaper.dismiss(); }

private:
    Command m_command;
    Console& m_console;
    Output m_output;
    Reaper m_reaper;
};

} // namespace

void run_setup(const Strings& commands, const fs::path& dir, const Environment& environment, Console& console) {
    if (!commands.empty()) {
        Runner runner(dir, environment, console);
        runner.set_up(commands);
        runner.leave_running();
    }
}

int run_check(const Strings& setup, const std::string& check, const fs::path& dir, const Environment& environment,
              Console& console) {
    Runner runner(dir, environment, console);
    runner.set_up(setup);
    return runner.run("Check", check).first;
}

} // namespace roost::workspace
