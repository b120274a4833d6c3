#pragma once

// The process's one libuv loop. Each watcher stops when it is destroyed, also from inside its own callback.
// An exception that leaves a callback is written to stderr, and the loop goes on.

#include <functional>
#include <memory>

#include "roost/util/process.h"

namespace roost::loop {

using Callback = std::function<void()>;

/// Runs until `stop`, or until nothing is watched.
void run();
void stop();

/// Calls `callback` and reports an exception as the loop would.
void guarded(const Callback& callback);

/// Runs `work` on a pool thread, then `done` on the loop.
void in_background(Callback work, Callback done);

struct Handle;
struct HandleCloser {
    void operator()(Handle* handle) const;
};
using HandlePtr = std::unique_ptr<Handle, HandleCloser>;

class Timer {
public:
    Timer();

    /// Calls back once. Replaces an earlier start.
    void start(Duration delay, Callback callback);
    void stop();
    bool running() const;
    Duration remaining() const;

private:
    HandlePtr m_handle;
};

class SignalWatch {
public:
    SignalWatch(int signal, Callback callback);

private:
    HandlePtr m_handle;
};

/// Calls back while the descriptor is ready or has failed. Makes it non-blocking. Destroy this before closing it.
class FdWatch {
public:
    FdWatch(int fd, Callback callback);
    void want(bool read, bool write);

private:
    HandlePtr m_handle;
};

/// Lines in and bytes out on a socket or terminal, without ever blocking.
class LineStream {
public:
    /// `on_close` comes once: at the end of input, on an error, or when a line or the unsent bytes pass `limit`.
    LineStream(Fd fd, std::size_t limit, std::function<void(std::string_view)> on_line, Callback on_close);
    ~LineStream();

    void write(std::string_view bytes);

private:
    struct State;
    std::shared_ptr<State> m_state;
};

/// Reaps a child and reports its exit status. Destroying it first kills the child.
class ChildWatch {
public:
    ChildWatch(pid_t pid, std::function<void(int)> on_exit);
    ~ChildWatch();

    pid_t pid() const { return m_pid; }

private:
    pid_t m_pid;
    bool m_ended = false;
    std::function<void(int)> m_on_exit;
    SignalWatch m_signal;
    Timer m_first_look;

    void look();
};

/// `roost::run` without the wait. Destroying it first kills the child.
class AsyncRun {
public:
    AsyncRun(const Command& command, std::function<void(Outcome)> done);
    ~AsyncRun();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace roost::loop
