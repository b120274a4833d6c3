#pragma once

#include "roost/remote/host.h"
#include "roost/remote/wire.h"

namespace roost::remote {

/// One ssh process that runs `roost remote-link` on a host. Only `send` can block.
class Ssh {
public:
    Ssh(const Host& host, Mode mode);
    ~Ssh();
    Ssh(const Ssh&) = delete;
    Ssh& operator=(const Ssh&) = delete;

    /// To wait on.
    int output() const { return m_output.get(); }
    int errors() const { return m_errors.get(); }

    /// Each reads what is ready, and returns false at the end. Throws for output that breaks the protocol.
    bool read_output();
    bool read_errors();

    /// Whether the host has greeted, so that a request may be sent.
    bool greeted() const { return !m_version.empty(); }
    const std::string& version() const { return m_version; }

    /// The next frame after the greeting.
    std::optional<Json> next() { return m_frames.next(); }

    bool send(const Json& frame, const std::function<bool()>& give_up = {});

    /// The end of what ssh and the login shell wrote to stderr.
    const std::string& complaints() const { return m_complaints; }

    /// Whether the process has ended, so that `failure` can say why.
    bool ended();
    Error failure();

private:
    Host m_host;
    pid_t m_pid = 0;
    bool m_own_session = false;
    std::optional<int> m_status;
    Fd m_input;
    Fd m_output;
    Fd m_errors;
    FrameReader m_frames;
    std::string m_version;
    std::string m_complaints;
};

} // namespace roost::remote
