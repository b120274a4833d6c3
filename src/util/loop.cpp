#include "roost/util/loop.h"

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

#include <uv.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/streams.h"

namespace roost::loop {

struct Handle {
    uv_any_handle uv{};
    Callback callback;
};

namespace {

template <class Init>
HandlePtr make_handle(Callback callback, Init init) {
    auto handle = std::make_unique<Handle>();
    if (const int error = init(handle->uv)) {
        throw Error(formatted("cannot watch for events: {}", uv_strerror(error)));
    }
    handle->callback = std::move(callback);
    handle->uv.handle.data = handle.get();
    return HandlePtr(handle.release());
}

Callback& callback_of(void* uv) {
    return static_cast<Handle*>(static_cast<uv_handle_t*>(uv)->data)->callback;
}

/// Writes and drops what fits now. False on an error.
bool write_some(int fd, std::string& bytes) {
    const ssize_t size = bytes.empty() ? 0 : write(fd, bytes.data(), bytes.size());
    const bool healthy = size >= 0 || errno == EAGAIN || errno == EINTR;
    bytes.erase(0, std::max<ssize_t>(size, 0));
    return healthy;
}

} // namespace

void run() {
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

void stop() {
    uv_stop(uv_default_loop());
}

void guarded(const Callback& callback) {
    try {
        callback();
    } catch (const std::exception& error) {
        std::fputs(formatted("{} {}\n", format_time(now()), error.what()).c_str(), stderr);
    }
}

void in_background(Callback work, Callback done) {
    struct Job {
        uv_work_t request;
        Callback work;
        Callback done;
    };
    auto* job = new Job{{}, std::move(work), std::move(done)};
    job->request.data = job;
    uv_queue_work(
        uv_default_loop(), &job->request, [](uv_work_t* request) { guarded(static_cast<Job*>(request->data)->work); },
        [](uv_work_t* request, int) { guarded(std::unique_ptr<Job>(static_cast<Job*>(request->data))->done); });
}

void HandleCloser::operator()(Handle* handle) const {
    uv_close(&handle->uv.handle, [](uv_handle_t* closed) { delete static_cast<Handle*>(closed->data); });
}

Timer::Timer()
    : m_handle(make_handle({}, [](uv_any_handle& uv) { return uv_timer_init(uv_default_loop(), &uv.timer); })) {}

void Timer::start(Duration delay, Callback callback) {
    m_handle->callback = std::move(callback);
    uv_update_time(uv_default_loop());
    uv_timer_start(
        &m_handle->uv.timer, [](uv_timer_t* timer) { guarded(std::exchange(callback_of(timer), {})); },
        std::max(delay, 0ms).count(), 0);
}

void Timer::stop() {
    uv_timer_stop(&m_handle->uv.timer);
    m_handle->callback = {};
}

bool Timer::running() const {
    return uv_is_active(&m_handle->uv.handle) != 0;
}

Duration Timer::remaining() const {
    return Duration(uv_timer_get_due_in(&m_handle->uv.timer));
}

SignalWatch::SignalWatch(int signal, Callback callback)
    : m_handle(make_handle(std::move(callback),
                           [](uv_any_handle& uv) { return uv_signal_init(uv_default_loop(), &uv.signal); })) {
    uv_signal_start(&m_handle->uv.signal, [](uv_signal_t* watch, int) { guarded(callback_of(watch)); }, signal);
}

FdWatch::FdWatch(int fd, Callback callback)
    : m_handle(make_handle(std::move(callback),
                           [fd](uv_any_handle& uv) { return uv_poll_init(uv_default_loop(), &uv.poll, fd); })) {
    want(true, false);
}

void FdWatch::want(bool read, bool write) {
    uv_poll_start(&m_handle->uv.poll, (read ? UV_READABLE : 0) | (write ? UV_WRITABLE : 0),
                  [](uv_poll_t* watch, int, int) { guarded(callback_of(watch)); });
}

struct LineStream::State : std::enable_shared_from_this<State> {
    Fd fd;
    std::size_t limit = 0;
    std::function<void(std::string_view)> on_line;
    Callback on_close;
    std::optional<FdWatch> watch;
    Timer closing;
    std::string received;
    std::string unsent;
    bool wants_write = false;

    void ready() {
        const auto self = shared_from_this();
        flush();
        const std::size_t searched = received.size();
        const bool open = read_some(fd.get(), received);
        std::size_t start = 0;
        for (std::size_t end = received.find('\n', searched); watch && end != std::string::npos;
             end = received.find('\n', start)) {
            guarded([&] { on_line(std::string_view(received).substr(start, end - start)); });
            start = end + 1;
        }
        received.erase(0, start);
        if (watch && (!open || received.size() > limit)) {
            close();
        } else if (watch) {
            // libuv stops a watch that reported an error, though bytes may remain to be read.
            watch->want(true, wants_write);
        }
    }

    void flush() {
        if (!write_some(fd.get(), unsent)) {
            unsent.clear();
        }
        if (wants_write == unsent.empty()) {
            wants_write = !unsent.empty();
            watch->want(true, wants_write);
        }
    }

    void close() {
        const auto self = shared_from_this();
        watch.reset();
        closing.stop();
        fd.close();
        on_close();
    }
};

LineStream::LineStream(Fd fd, std::size_t limit, std::function<void(std::string_view)> on_line, Callback on_close)
    : m_state(std::make_shared<State>()) {
    State& state = *m_state;
    state.fd = std::move(fd);
    state.limit = limit;
    state.on_line = std::move(on_line);
    state.on_close = std::move(on_close);
    state.watch.emplace(state.fd.get(), [&state] { state.ready(); });
}

LineStream::~LineStream() {
    m_state->watch.reset();
    m_state->closing.stop();
}

void LineStream::write(std::string_view bytes) {
    State& state = *m_state;
    if (state.unsent.size() > state.limit) {
        state.closing.start(0ms, [&state] { state.close(); });
    } else if (state.watch) {
        state.unsent += bytes;
        state.flush();
    }
}

ChildWatch::ChildWatch(pid_t pid, std::function<void(int)> on_exit)
    : m_pid(pid), m_on_exit(std::move(on_exit)), m_signal(SIGCHLD, [this] { look(); }) {
    // It may have ended before the signal was watched.
    m_first_look.start(0ms, [this] { look(); });
}

ChildWatch::~ChildWatch() {
    if (!m_ended) {
        kill(m_pid, SIGKILL);
        waitpid(m_pid, nullptr, 0);
    }
}

void ChildWatch::look() {
    int status = 0;
    if (!m_ended && waitpid(m_pid, &status, WNOHANG) == m_pid) {
        m_ended = true;
        std::exchange(m_on_exit, {})(exit_status(status));
    }
}

struct AsyncRun::State {
    struct Channel {
        Fd fd;
        std::optional<FdWatch> watch;

        void close() {
            watch.reset();
            fd.close();
        }
    };

    Channel in;
    Channel out;
    Channel err;
    std::string input;
    Outcome outcome;
    Timer deadline;
    pid_t group = 0; ///< while it runs in its own session
    std::optional<ChildWatch> child;

    static void collect(Channel& channel, Fd fd, std::string& into) {
        channel.fd = std::move(fd);
        channel.watch.emplace(channel.fd.get(), [&channel, &into] {
            if (!read_some(channel.fd.get(), into)) {
                channel.close();
            }
        });
    }

    void feed() {
        if (!write_some(in.fd.get(), input) || input.empty()) {
            in.close();
        }
    }
};

AsyncRun::AsyncRun(const Command& command, std::function<void(Outcome)> done) : m_state(std::make_unique<State>()) {
    State& state = *m_state;
    Pipe in;
    Pipe out;
    Pipe err;
    const pid_t pid = spawn(command, {in.reader.get(), out.writer.get(), err.writer.get()});
    state.child.emplace(pid, [&state, done = std::move(done)](int status) {
        for (auto [channel, into] : {std::pair{&state.out, &state.outcome.out}, {&state.err, &state.outcome.err}}) {
            if (channel->fd) {
                read_some(channel->fd.get(), *into);
            }
            channel->close();
        }
        state.in.close();
        state.deadline.stop();
        state.group = 0;
        state.outcome.status = status;
        done(std::move(state.outcome));
    });
    state.group = command.own_session ? pid : 0;
    State::collect(state.out, std::move(out.reader), state.outcome.out);
    State::collect(state.err, std::move(err.reader), state.outcome.err);
    state.input = command.input;
    state.in.fd = std::move(in.writer);
    state.in.watch.emplace(state.in.fd.get(), [&state] { state.feed(); });
    state.in.watch->want(false, true);
    state.feed();
    if (command.timeout > 0ms) {
        state.deadline.start(command.timeout, [&state, target = command.own_session ? -pid : pid] {
            state.outcome.timed_out = true;
            kill(target, SIGKILL);
        });
    }
}

AsyncRun::~AsyncRun() {
    if (m_state->group != 0) {
        kill(-m_state->group, SIGKILL);
    }
}

} // namespace roost::loop
