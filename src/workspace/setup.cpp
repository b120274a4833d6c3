#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <thread>

#include <fmt/format.h>

#include "roost/util/error.h"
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

} // namespace

void run_setup(const Strings& commands, const fs::path& dir, const Environment& environment, Console& console) {
    if (commands.empty()) {
        return;
    }
    Output output(console);
    std::vector<pid_t> groups;
    for (const std::string& line : commands) {
        console.note(fmt::format("Setup {}/{}: {}", groups.size() + 1, commands.size(), one_line(line, 200)));
        const Command command{
            .argv = {"/bin/sh", "-c", "--", line}, .dir = dir, .environment = environment, .own_session = true};
        groups.push_back(spawn(command, {.out = output.fd(), .err = output.fd()}));
        const int status = await(groups.back(), output);
        const std::string last_line = output.finish();
        if (status != 0 || interrupted()) {
            std::ranges::for_each(groups, [](pid_t group) { kill(-group, SIGKILL); });
            throw_if_interrupted();
            throw Error(fmt::format("the setup command `{}` failed with status {}{}", one_line(line, 200), status,
                                    last_line.empty() ? "" : ": " + last_line),
                        "Fix the command, or the `setup` key, and start again.");
        }
    }
}

} // namespace roost::workspace
