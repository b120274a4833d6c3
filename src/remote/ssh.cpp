#include "roost/remote/ssh.h"
#include "roost/util/streams.h"

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

namespace roost::remote {
namespace {

/// A child started meanwhile does not hear Ctrl-C, which is for the verb on the host and must not cut the link to it.
class InterruptsBlocked {
public:
    InterruptsBlocked() {
        sigset_t interrupt;
        sigemptyset(&interrupt);
        sigaddset(&interrupt, SIGINT);
        pthread_sigmask(SIG_BLOCK, &interrupt, &m_before);
    }
    ~InterruptsBlocked() { pthread_sigmask(SIG_SETMASK, &m_before, nullptr); }

private:
    sigset_t m_before{};
};

Fd non_blocking(Fd fd) {
    set_non_blocking(fd.get());
    return fd;
}

} // namespace

Ssh::Ssh(const Host& host, Mode mode) : m_host(host) {
    const Command command = ssh_command(host, mode, {"remote-link"});
    Pipe input;
    Pipe output;
    Pipe errors;
    try {
        const InterruptsBlocked blocked;
        m_pid = spawn(command, {input.reader.get(), output.writer.get(), errors.writer.get()});
    } catch (const Error& error) {
        throw Error("cannot reach " + host.name + ": " + error.what(), "Install OpenSSH, or correct its `ssh` key.");
    }
    m_own_session = command.own_session;
    m_input = non_blocking(std::move(input.writer));
    m_output = non_blocking(std::move(output.reader));
    m_errors = non_blocking(std::move(errors.reader));
}

Ssh::~Ssh() {
    if (m_status) {
        return;
    }
    // At a password prompt, ssh needs the chance to turn the terminal's echo back on.
    if (!m_own_session && !greeted()) {
        kill(m_pid, SIGTERM);
        for (int tries = 0; tries < 100 && !ended(); ++tries) {
            usleep(2000);
        }
    }
    if (!ended()) {
        kill(m_own_session ? -m_pid : m_pid, SIGKILL);
        waitpid(m_pid, nullptr, 0);
    }
}

bool Ssh::read_output() {
    bool open = false;
    try {
        open = m_frames.read_from(m_output.get());
    } catch (const Error& error) {
        throw link_failure(m_host, error.what());
    }
    if (const auto greeting = greeted() ? std::nullopt : m_frames.next()) {
        m_version = check_greeting(m_host, *greeting);
    }
    return open;
}

bool Ssh::read_errors() {
    constexpr std::size_t kept = 8192;
    const bool open = read_some(m_errors.get(), m_complaints);
    m_complaints.erase(0, m_complaints.size() - std::min(m_complaints.size(), kept));
    return open;
}

bool Ssh::send(const Json& frame, const std::function<bool()>& give_up) {
    return send_frame(m_input.get(), frame, give_up);
}

bool Ssh::ended() {
    if (int status = 0; !m_status && waitpid(m_pid, &status, WNOHANG) != 0) {
        m_status = exit_status(status);
    }
    return m_status.has_value();
}

Error Ssh::failure() {
    read_errors();
    return explain_failure(m_host, ended() && !greeted() ? *m_status : 255, greeted() ? "" : m_complaints);
}

} // namespace roost::remote
