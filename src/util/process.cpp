#include "roost/util/process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <fcntl.h>
#include <mutex>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <tuple>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"
#include "roost/util/streams.h"

namespace roost {
namespace {

/// A command in the form that `execve` takes.
class Image {
public:
    explicit Image(const Command& command) : m_arguments(command.argv) {
        const Environment* chosen = command.environment ? &*command.environment : nullptr;
        const std::string& name = command.argv.at(0);
        const auto found = find_program(name, chosen && chosen->contains("PATH") ? chosen->at("PATH") : env("PATH"));
        if (!found && !name.contains("/")) {
            throw Error(formatted("cannot run {}: it is not on PATH", name));
        }
        program = found.value_or(name);
        argv = pointers(m_arguments);
        if (chosen != nullptr) {
            m_entries = to_entries(*chosen);
            m_envp = pointers(m_entries);
        }
    }

    char** envp() { return m_envp.empty() ? environ : m_envp.data(); }

    fs::path program;
    std::vector<char*> argv;

private:
    Strings m_arguments;
    Strings m_entries;
    std::vector<char*> m_envp;

    static std::vector<char*> pointers(Strings& strings) {
        std::vector<char*> list;
        for (std::string& text : strings) {
            list.push_back(text.data());
        }
        list.push_back(nullptr);
        return list;
    }
};

/// Reads what is there now, and closes the pipe at its end.
void drain(Fd& pipe, std::string& into) {
    for (bool more = true; pipe && more;) {
        const std::size_t before = into.size();
        if (!read_some(pipe.get(), into)) {
            pipe.close();
        }
        more = into.size() - before == read_size;
    }
}

void feed(Fd& pipe, std::string_view& input) {
    const ssize_t size = pipe ? write(pipe.get(), input.data(), input.size()) : 0;
    input.remove_prefix(std::max<ssize_t>(size, 0));
    if (input.empty() || (size < 0 && errno != EAGAIN && errno != EINTR)) {
        pipe.close();
    }
}

Outcome collect(const Command& command, pid_t pid, Fd in, Fd out, Fd err) {
    for (const Fd* pipe : {&in, &out, &err}) {
        set_non_blocking(pipe->get());
    }
    const auto deadline = std::chrono::steady_clock::now() + command.timeout;
    std::string_view input = command.input;
    Outcome outcome;
    int status = 0;
    for (pid_t ended = 0; ended != pid;) {
        const bool piped = in || out || err;
        const bool timed = command.timeout > 0ms && !outcome.timed_out;
        if (piped || timed) {
            std::array<pollfd, 3> fds{{{in.get(), POLLOUT, 0}, {out.get(), POLLIN, 0}, {err.get(), POLLIN, 0}}};
            poll(fds.data(), fds.size(), piped ? 20 : 1);
        }
        feed(in, input);
        ended = waitpid(pid, &status, piped || timed ? WNOHANG : 0);
        if (ended < 0 && errno != EINTR) {
            throw_errno("lost track of " + command.argv[0]);
        }
        drain(out, outcome.out);
        drain(err, outcome.err);
        if (ended != pid && timed && std::chrono::steady_clock::now() >= deadline) {
            kill(command.own_session ? -pid : pid, SIGKILL);
            outcome.timed_out = true;
        }
    }
    outcome.status = exit_status(status);
    return outcome;
}

} // namespace

std::string Outcome::reason() const {
    if (timed_out) {
        return "it timed out";
    }
    return trim(err).empty() ? formatted("exit status {}", status) : std::string(trim(err));
}

Pipe::Pipe() {
    std::tie(reader, writer) = platform::open_pipe();
}

int exit_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

std::optional<fs::path> find_program(const std::string& name, const std::string& search_path) {
    const Strings folders =
        name.contains("/") ? Strings{"."} : split(search_path.empty() ? "/usr/bin:/bin" : search_path, ':');
    for (const std::string& folder : folders) {
        const fs::path candidate = fs::path(folder) / name;
        std::error_code error;
        if (access(candidate.c_str(), X_OK) == 0 && fs::is_regular_file(candidate, error)) {
            return fs::absolute(candidate);
        }
    }
    return std::nullopt;
}

pid_t spawn(const Command& command, const ChildStreams& streams) {
    Image image(command);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const std::array sources{streams.in, streams.out, streams.err};
    for (int target = 0; target < 3; ++target) {
        if (sources[target] >= 0) {
            posix_spawn_file_actions_adddup2(&actions, sources[target], target);
        } else {
            const char* device = streams.terminal.empty() ? "/dev/null" : streams.terminal.c_str();
            posix_spawn_file_actions_addopen(&actions, target, device, O_RDWR, 0);
        }
    }
    if (!command.dir.empty()) {
        posix_spawn_file_actions_addchdir_np(&actions, command.dir.c_str());
    }

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    const bool own_session = command.own_session || !streams.terminal.empty();
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | (own_session ? POSIX_SPAWN_SETSID : 0));

    pid_t pid = 0;
    const int error = posix_spawn(&pid, image.program.c_str(), &actions, &attributes, image.argv.data(), image.envp());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        const std::string what =
            "cannot run " + command.argv[0] + (command.dir.empty() ? "" : " in " + command.dir.string());
        errno = error;
        throw_errno(what);
    }
    return pid;
}

Outcome run(const Command& command) {
    if (command.streams == Command::Streams::terminal) {
        return collect(command, spawn(command, {0, 1, 2}), {}, {}, {});
    }
    Pipe in;
    if (command.streams == Command::Streams::narrate) {
        const pid_t pid = spawn(command, {in.reader.get(), 2, 2});
        in.reader.close();
        return collect(command, pid, std::move(in.writer), {}, {});
    }
    Pipe out;
    Pipe err;
    const pid_t pid = spawn(command, {in.reader.get(), out.writer.get(), err.writer.get()});
    in.reader.close();
    out.writer.close();
    err.writer.close();
    return collect(command, pid, std::move(in.writer), std::move(out.reader), std::move(err.reader));
}

void spawn_detached(const Command& command, const fs::path& log) {
    Image image(command);
    char** envp = image.envp();
    const Fd null = open_file("/dev/null", O_RDWR);
    const Fd errors = open_file(log, O_WRONLY | O_CREAT | O_APPEND);
    const char* dir = command.dir.empty() ? "/" : command.dir.c_str();
    const pid_t child = fork();
    if (child < 0) {
        throw_errno("cannot run " + command.argv[0]);
    }
    if (child == 0) {
        // The second fork leaves the program to init, so that nobody has to reap it.
        if (setsid() >= 0 && fork() == 0 && chdir(dir) == 0) {
            dup2(null.get(), 0);
            dup2(null.get(), 1);
            dup2(errors.get(), 2);
            platform::close_other_descriptors();
            execve(image.program.c_str(), image.argv.data(), envp);
        }
        _exit(0);
    }
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
}

void exec(const Command& command) {
    if (!command.dir.empty() && chdir(command.dir.c_str()) != 0) {
        throw_errno("cannot enter " + command.dir.string());
    }
    Image image(command);
    std::fflush(nullptr);
    std::signal(SIGPIPE, SIG_DFL);
    execve(image.program.c_str(), image.argv.data(), image.envp());
    throw_errno("cannot run " + command.argv[0]);
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t threads) {
    std::atomic<std::size_t> next = 0;
    std::exception_ptr failure;
    std::once_flag failed;
    const auto worker = [&] {
        for (std::size_t index = next++; index < count; index = next++) {
            try {
                work(index);
            } catch (...) {
                std::call_once(failed, [&] { failure = std::current_exception(); });
            }
        }
    };
    std::vector<std::thread> others;
    while (others.size() + 1 < std::min(count, threads > 0 ? threads : std::thread::hardware_concurrency() + 1)) {
        others.emplace_back(worker);
    }
    worker();
    std::ranges::for_each(others, &std::thread::join);
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace roost
