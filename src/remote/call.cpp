#include "roost/remote/call.h"

#include <array>
#include <csignal>
#include <poll.h>
#include <unistd.h>

#include "roost/remote/relay.h"
#include "roost/remote/ssh.h"
#include "roost/store/record.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/streams.h"

namespace roost::remote {
namespace {

constexpr int interrupted_status = 128 + SIGINT;
constexpr std::array pauses_before_retry{100ms, 400ms, 1000ms, 2000ms, 4000ms};

volatile std::sig_atomic_t interrupts = 0;

/// Counts Ctrl-C while it lives.
class InterruptCounter {
public:
    InterruptCounter() {
        struct sigaction counting{};
        counting.sa_handler = [](int) { interrupts = interrupts + 1; };
        sigaction(SIGINT, &counting, &m_before);
    }
    ~InterruptCounter() { sigaction(SIGINT, &m_before, nullptr); }

private:
    struct sigaction m_before{};
};

/// Waits on an `Ssh`, and on the terminal.
class Line {
public:
    Line(const Host& host, Mode mode) : ssh(host, mode), m_host(host), m_mode(mode) {}

    Ssh ssh;

    /// Reads what comes in a short while. Returns whether `also` is ready.
    bool wait(int also = -1) {
        std::array<pollfd, 3> fds{
            {{ssh.output(), POLLIN, 0}, {m_errors_open ? ssh.errors() : -1, POLLIN, 0}, {also, POLLIN, 0}}};
        if (poll(fds.data(), fds.size(), 500) == 0 && ssh.ended()) {
            m_open = false; // something that ssh started holds its output open
        }
        m_errors_open = m_errors_open && (fds[1].revents == 0 || ssh.read_errors());
        m_open = m_open && (fds[0].revents == 0 || ssh.read_output());
        return fds[2].revents != 0;
    }

    bool open() const { return m_open; }

    /// Returns without one at Ctrl-C.
    void await_greeting(Console& console) {
        const Time started = now();
        const Duration patience = m_mode == Mode::unattended ? 12s : 5min;
        const int interrupts_before = interrupts;
        for (std::size_t shown = 0; !ssh.greeted() && interrupts == interrupts_before; wait()) {
            const Duration waited{now() - started};
            if (!m_open) {
                throw failure();
            }
            if (waited > patience) {
                throw link_failure(m_host, "no answer in " + format_age(patience.count()));
            }
            // ssh may be asking for something, such as a touch of a security key.
            if (waited > 2s && ssh.complaints().size() > shown) {
                console.note(std::string(trim(ssh.complaints().substr(shown))));
                shown = ssh.complaints().size();
            }
        }
    }

private:
    const Host& m_host;
    Mode m_mode;
    bool m_open = true;
    bool m_errors_open = true;

    Error failure() {
        for (int tries = 0; tries < 200 && !ssh.ended(); ++tries) {
            poll(nullptr, 0, 5);
        }
        return ssh.failure();
    }
};

class Exchange {
public:
    Exchange(const Host& host, const Call& call, const Caller& caller)
        : m_host(host), m_call(call), m_caller(caller), m_typing(call.input_is_terminal) {}

    Ending run() {
        for (std::size_t retry = 0;; ++retry) {
            const Time started = now();
            if (const std::optional<Ending> ending = attempt()) {
                return *ending;
            }
            retry = m_heard - started > Duration(30s).count() ? 0 : retry;
            if (retry == pauses_before_retry.size() || !can_ask_again()) {
                throw dropped();
            }
            if (retry == 0) {
                m_caller.console.warn(formatted("the link to {} dropped; connecting again", m_host.name));
            }
            const int interrupts_before = interrupts;
            poll(nullptr, 0, static_cast<int>(pauses_before_retry[retry].count()));
            if (interrupts != interrupts_before) {
                throw dropped();
            }
        }
    }

private:
    const Host& m_host;
    const Call& m_call;
    const Caller& m_caller;
    std::string m_id = random_hex(16);
    bool m_typing;
    bool m_sent = false;
    std::size_t m_frames_shown = 0;
    Time m_heard = 0;

    /// The host knows a lasting call by its id for as long as it keeps the journal. Any other would start over.
    bool can_ask_again() const {
        return m_call.lasting ? Duration(now() - m_heard) < journal_life / 2 : m_frames_shown == 0;
    }

    Error dropped() const {
        const std::string verb = m_call.words.empty() ? "ls" : m_call.words[0];
        return Error(formatted("the link to {} dropped during `{}`", m_host.name, verb),
                     m_call.lasting ? formatted("If it had begun, it goes on to its end there. Look with `roost "
                                                "--host {} ls` before you run it again.",
                                                m_host.name)
                                    : "It changes nothing, so run it again.");
    }

    /// Nothing if the link failed after the call may have reached the host.
    std::optional<Ending> attempt() {
        Line line(m_host, m_caller.mode);
        try {
            line.await_greeting(m_caller.console);
        } catch (const Error&) {
            if (!m_sent) {
                throw;
            }
            return std::nullopt;
        }
        if (!line.ssh.greeted()) {
            return m_sent ? throw dropped() : Ending{interrupted_status};
        }
        m_sent = true;
        m_heard = now();
        line.ssh.send(
            {{"op", "call"}, {"id", m_id}, {"call", m_call}, {"skip", m_frames_shown}, {"interrupt", interrupts > 0}},
            [] { return interrupts > 1; });
        return converse(line);
    }

    std::optional<Ending> converse(Line& line) {
        for (bool interrupt_sent = interrupts > 0; line.open();) {
            // A background job that reads the terminal would be stopped.
            const pid_t foreground = m_typing ? tcgetpgrp(0) : 0;
            if (line.wait(foreground == getpgrp() || foreground < 0 ? 0 : -1)) {
                pass_typing(line.ssh);
            }
            while (const std::optional<Json> frame = line.ssh.next()) {
                if (auto ending = take(*frame)) {
                    return ending;
                }
            }
            if (interrupts > 1) {
                return Ending{interrupted_status};
            }
            if (interrupts > 0 && !std::exchange(interrupt_sent, true)) {
                line.ssh.send({{"interrupt", true}});
            }
        }
        return std::nullopt;
    }

    void pass_typing(Ssh& ssh) {
        std::string typed;
        m_typing = read_some(0, typed);
        if (!typed.empty()) {
            ssh.send({{"typed", to_hex(typed)}});
        } else if (!m_typing) {
            ssh.send({{"end_of_input", true}});
        }
    }

    std::optional<Ending> take(const Json& frame) {
        m_heard = now();
        if (const Json status = frame.value("exit", Json()); status.is_number_integer()) {
            const std::string attach = string_at(frame, "attach");
            return Ending{status >= 0 && status <= 255 ? status.get<int>() : 1,
                          store::is_valid_id(attach) ? attach : ""};
        }
        for (const auto& [fd, key] : {std::pair{1, "out"}, {2, "err"}}) {
            if (frame.contains(key)) {
                ++m_frames_shown;
                if (!m_caller.show(fd, from_hex(string_at(frame, key))) && !m_call.lasting) {
                    return Ending{};
                }
            }
        }
        return std::nullopt;
    }
};

} // namespace

void to_json(Json& json, const Call& call) {
    Strings words;
    std::ranges::transform(call.words, std::back_inserter(words), to_hex);
    json = {{"words", words},
            {"input", to_hex(call.input)},
            {"folder", to_hex(call.folder)},
            {"lasting", call.lasting},
            {"terminals", {call.input_is_terminal, call.output_is_terminal, call.errors_are_terminal}},
            {"columns", call.columns}};
}

void from_json(const Json& json, Call& call) {
    const Json& terminals = json.at("terminals");
    call = {.input = from_hex(string_at(json, "input")),
            .folder = from_hex(string_at(json, "folder")),
            .lasting = json.at("lasting"),
            .input_is_terminal = terminals.at(0),
            .output_is_terminal = terminals.at(1),
            .errors_are_terminal = terminals.at(2),
            .columns = json.at("columns")};
    std::ranges::transform(json.at("words").get<Strings>(), std::back_inserter(call.words), from_hex);
}

Ending call_host(const Host& host, const Call& call, const Caller& caller) {
    if (dump_json(call).size() > max_frame - 1024) {
        throw Error(formatted("the arguments and input are too long to send to {}", host.name),
                    "Put long text in a file there, and name the file.");
    }
    std::optional<InterruptCounter> counter;
    if (caller.mode == Mode::attended) {
        counter.emplace();
    }
    return Exchange(host, call, caller).run();
}

std::string folder_below_home() {
    std::error_code error;
    const fs::path home = fs::canonical(home_dir(), error);
    const fs::path here = fs::current_path(error);
    return !error && is_within(here, home) ? here.lexically_relative(home) : "";
}

std::string greet_host(const Host& host) {
    Console silent;
    Line line(host, Mode::unattended);
    line.await_greeting(silent);
    return line.ssh.version();
}

} // namespace roost::remote
