#include "roost/remote/relay.h"

#include <array>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roost/remote/journal.h"
#include "roost/util/streams.h"
#include "roost/util/version.h"

namespace roost::remote {
namespace {

// A second link for the same call sends these to the first: the caller has left you; the caller pressed Ctrl-C.
volatile std::sig_atomic_t link_lost = 0;
volatile std::sig_atomic_t interrupt_due = 0;

/// In the verb's process: where it names the agent to show.
int attach_note = -1;

/// Any of these signals also ends a wait.
void watch_signals(void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    for (const int signal : {SIGHUP, SIGINT, SIGCHLD}) {
        sigaction(signal, &action, nullptr);
    }
}

/// One of the verb's streams: our end and its end.
struct Stream {
    Fd ours;
    Fd theirs;
};

/// The caller's own terminal echoes, edits lines and adds carriage returns, so this one does none of that.
Stream open_terminal(int columns) {
    Fd ours = open_raw_terminal();
    Fd theirs = open_file(ptsname(ours.get()), O_RDWR | O_NOCTTY);
    const winsize size{.ws_row = 24, .ws_col = static_cast<unsigned short>(columns)};
    ioctl(theirs.get(), TIOCSWINSZ, &size);
    return {std::move(ours), std::move(theirs)};
}

Stream open_output(bool is_terminal, int columns) {
    if (is_terminal) {
        return open_terminal(columns);
    }
    Pipe pipe;
    return {std::move(pipe.reader), std::move(pipe.writer)};
}

Stream open_input(const Call& call) {
    return call.input_is_terminal ? open_terminal(call.columns) : Stream{{}, unnamed_file(call.input)};
}

/// Runs the verb in a session of its own, where the end of the link cannot touch it, and carries its streams.
class Relay {
public:
    Relay(Call call, FrameReader& link, Journal* journal) : m_call(std::move(call)), m_link(link), m_journal(journal) {}

    void run(const RunVerb& run_verb) {
        start(run_verb);
        int status = 0;
        for (Time beat = now(); waitpid(m_child, &status, WNOHANG) != m_child;) {
            carry(m_output.ours || m_errors.ours ? 500 : 1);
            if (Duration(now() - beat) > heartbeat) {
                beat = now();
                send(Json::object());
            }
        }
        while (pass_output(m_output, "out") || pass_output(m_errors, "err")) {
        }
        std::string attach;
        read_some(m_note.ours.get(), attach);
        report({{"exit", exit_status(status)}, {"attach", attach}});
    }

private:
    Call m_call;
    FrameReader& m_link;
    Journal* m_journal;
    pid_t m_child = 0;
    bool m_linked = true;
    Stream m_input;
    Stream m_output;
    Stream m_errors;
    Stream m_note;

    void start(const RunVerb& run_verb) {
        m_input = open_input(m_call);
        m_output = open_output(m_call.output_is_terminal, m_call.columns);
        m_note = open_output(false, 0);
        // One terminal for both keeps their lines in order.
        if (!m_call.output_is_terminal || !m_call.errors_are_terminal) {
            m_errors = open_output(m_call.errors_are_terminal, m_call.columns);
        }
        if ((m_child = fork()) < 0) {
            throw_errno("cannot run the verb");
        }
        if (m_child == 0) {
            become_verb();
            _exit(run_verb(m_call));
        }
        for (Stream* stream : {&m_input, &m_output, &m_errors, &m_note}) {
            stream->theirs.close();
            set_non_blocking(stream->ours.get());
        }
    }

    void become_verb() {
        setsid();
        watch_signals(SIG_DFL);
        dup2(m_input.theirs.get(), 0);
        dup2(m_output.theirs.get(), 1);
        dup2((m_errors.theirs ? m_errors : m_output).theirs.get(), 2);
        m_input = {};
        m_output = {};
        m_errors = {};
        attach_note = m_note.theirs.get();
    }

    void carry(int timeout) {
        std::array<pollfd, 3> fds{
            {{m_linked ? 0 : -1, POLLIN, 0}, {m_output.ours.get(), POLLIN, 0}, {m_errors.ours.get(), POLLIN, 0}}};
        hear_caller();
        poll(fds.data(), fds.size(), timeout);
        pass_output(m_errors, "err");
        pass_output(m_output, "out");
        if (fds[0].revents != 0 && !m_link.read_from(0)) {
            link_lost = 1;
        }
    }

    void hear_caller() {
        while (const std::optional<Json> frame = m_link.next()) {
            const std::string typed = from_hex(string_at(*frame, "typed"));
            if (frame->contains("end_of_input") || write(m_input.ours.get(), typed.data(), typed.size()) < 0) {
                m_input.ours.close();
            }
            interrupt_due = interrupt_due != 0 || frame->contains("interrupt");
        }
        if (std::exchange(interrupt_due, 0) != 0) {
            signal_verb(SIGINT);
        }
        if (link_lost != 0 && std::exchange(m_linked, false)) {
            m_input.ours.close(); // an open question is answered with no
            if (!m_call.lasting) {
                signal_verb(SIGTERM);
            }
        }
    }

    void signal_verb(int signal) const {
        if (kill(-m_child, signal) != 0) {
            kill(m_child, signal); // it has not made its session yet
        }
    }

    /// Whether there was any.
    bool pass_output(Stream& stream, const char* key) {
        std::string bytes;
        if (!read_some(stream.ours.get(), bytes)) {
            stream.ours.close();
        }
        if (!bytes.empty()) {
            report({{key, to_hex(bytes)}});
        }
        return !bytes.empty();
    }

    void report(const Json& frame) {
        if (m_journal != nullptr) {
            m_journal->add(frame);
        }
        send(frame);
    }

    static void send(const Json& frame) {
        if (link_lost != 0 || !send_frame(1, frame, [] { return link_lost != 0; })) {
            link_lost = 1;
        }
    }
};

void send_failure(const std::string& message, int status = 1) {
    send_frame(1, {{"err", to_hex(message.empty() ? "" : "roost: " + message + "\n")}});
    send_frame(1, {{"exit", status}});
}

/// Whether the caller is still there, after a short wait.
bool hear_caller(FrameReader& link, bool& interrupt) {
    pollfd input{0, POLLIN, 0};
    const bool open = poll(&input, 1, 50) <= 0 || link.read_from(0);
    while (const std::optional<Json> frame = link.next()) {
        interrupt = interrupt || frame->contains("interrupt");
    }
    return open;
}

/// Sends what the caller missed of a call that an earlier link began, and the rest as it comes.
void replay(Journal& journal, FrameReader& link, std::size_t skip, bool interrupt) {
    bool told = false;
    do {
        const pid_t runner = journal.runner();
        if (runner != 0 && (!told || interrupt)) {
            kill(runner, std::exchange(told, true) && std::exchange(interrupt, false) ? SIGINT : SIGHUP);
        }
        while (const std::optional<Json> frame = journal.next()) {
            const bool last = frame->contains("exit");
            if (skip > 0 && !last) {
                --skip;
            } else if (!send_frame(1, *frame) || last) {
                return;
            }
        }
        if (runner == 0) {
            return send_failure("the verb was cut short on the host; `ls` there shows what it did");
        }
    } while (hear_caller(link, interrupt));
}

void relay_call(const Json& request, FrameReader& link, const RunVerb& run_verb) {
    const Call call = request.at("call");
    const bool interrupt = request.at("interrupt");
    watch_signals([](int signal) {
        link_lost = link_lost != 0 || signal == SIGHUP;
        interrupt_due = interrupt_due != 0 || signal == SIGINT;
    });
    set_non_blocking(1);
    std::optional<Journal> journal;
    if (call.lasting && !journal.emplace(string_at(request, "id")).claim()) {
        return replay(*journal, link, request.at("skip"), interrupt);
    }
    if (interrupt) {
        return send_failure("", 128 + SIGINT);
    }
    Relay(call, link, journal ? &*journal : nullptr).run(run_verb);
    // Ids are random, so one call in sixteen tidies up.
    if (journal && string_at(request, "id").starts_with('0')) {
        Journal::prune();
    }
}

} // namespace

void serve_link(const RunVerb& run_verb) {
    // An `ssh` key that names no ssh, such as a sandbox's launcher, hands down the caller's blocked Ctrl-C.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    send_frame(1, {{"protocol", protocol}, {"version", version()}});
    FrameReader link;
    std::optional<Json> request;
    while (!(request = link.next())) {
        if (!link.read_from(0)) {
            return;
        }
    }
    try {
        if (string_at(*request, "op") == "follow") {
            feed_fleet(link);
        } else {
            relay_call(*request, link, run_verb);
        }
    } catch (const std::exception& error) {
        send_failure(error.what());
    }
}

bool show_to_caller(const std::string& id) {
    if (attach_note >= 0) {
        write_all(attach_note, id, "the link");
    }
    return attach_note >= 0;
}

} // namespace roost::remote
