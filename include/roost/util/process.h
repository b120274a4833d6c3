#pragma once

#include <functional>
#include <optional>
#include <sys/types.h>

#include "roost/util/clock.h"
#include "roost/util/environment.h"
#include "roost/util/files.h"

namespace roost {

struct Command {
    enum class Streams {
        capture,  ///< `input` in; output into the `Outcome`
        terminal, ///< ours, all three
        narrate,  ///< `input` in; both outputs to our stderr
    };

    Strings argv;                           ///< the program is looked up on the PATH of `environment`
    fs::path dir;                           ///< empty: ours
    std::optional<Environment> environment; ///< unset: ours
    std::string input;
    Streams streams = Streams::capture;
    Duration timeout{0};      ///< zero: none
    bool own_session = false; ///< no terminal to prompt at and no Ctrl-C; a timeout kills all that it started
};

struct Outcome {
    int status = 0; ///< the exit code, or 128 plus the signal
    bool timed_out = false;
    std::string out;
    std::string err;

    bool ok() const { return status == 0 && !timed_out; }

    /// Why it failed, for a message: its stderr, else its status.
    std::string reason() const;
};

/// Runs a program to its end. Throws only if it cannot start. Safe to call from several threads.
/// A background process that keeps the output pipes open does not hold it up.
Outcome run(const Command& command);

/// Descriptors for a child's standard streams; -1 is /dev/null.
struct ChildStreams {
    int in = -1;
    int out = -1;
    int err = -1;
    fs::path terminal; ///< if set: opened as all three, and as the controlling terminal of its own session
};

/// Starts a program and returns at once; the caller reaps it. `input`, `streams` and `timeout` are not used.
pid_t spawn(const Command& command, const ChildStreams& streams);

/// Starts a program that outlives us, in its own session, with none of our descriptors. Its stderr goes to `log`.
void spawn_detached(const Command& command, const fs::path& log = "/dev/null");

/// Becomes the program, or throws.
[[noreturn]] void exec(const Command& command);

/// An exit code, or 128 plus the signal, from a `waitpid` status.
int exit_status(int wait_status);

std::optional<fs::path> find_program(const std::string& name, const std::string& search_path = env("PATH"));

struct Pipe {
    Pipe();
    Fd reader;
    Fd writer;
};

/// Calls `work(0)` to `work(count - 1)` on up to `threads` threads (zero: by the cores), then rethrows the first
/// failure.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t threads = 0);

} // namespace roost
