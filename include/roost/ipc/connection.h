#pragma once

// The daemon's socket carries one JSON object per line.
//   request  {"op": NAME, "build": N, "server": CALLER'S TMUX SOCKET, ...}
//   reply    {...}, or {"failure": {"message", "hint", "code"}}, or {"again": true} from a daemon that is leaving
// A connection has one request open at a time. After `subscribe`, replies keep coming.

#include "roost/util/clock.h"
#include "roost/util/error.h"
#include "roost/util/files.h"
#include "roost/util/json_fwd.h"

namespace roost::ipc {

/// The longest message in either direction.
inline constexpr std::size_t max_message = 256 << 20;

inline constexpr std::string_view ask_again = R"({"again":true})";

/// Connects to the daemon of that run folder; no descriptor if none listens.
Fd connect_socket(const fs::path& run_folder);

/// Replaces whatever socket is there. Only the holder of the daemon's lock may call it.
Fd listen_socket(const fs::path& run_folder);

/// A blocking connection.
class Connection {
public:
    explicit Connection(Fd socket) : m_socket(std::move(socket)) {}

    /// False if the other end has gone.
    bool send(const Json& message);

    /// The next line; nothing if the other end has gone. Throws with `Exit::timed_out` after a non-zero `timeout`.
    std::optional<std::string> receive(Duration timeout = 0ms);

    /// Once the other end has gone: whether it went without reading what was sent, so that sending again is safe.
    bool unread() const { return m_unread; }

    /// For a caller that goes on in an event loop. Call it before anything is received.
    Fd release() { return std::move(m_socket); }

private:
    Fd m_socket;
    std::string m_received;
    bool m_unread = false;
};

Json failure_reply(const Error& error);

/// Parses a reply, and throws the `Error` that a failure stands for.
Json parse_reply(std::string_view line);

} // namespace roost::ipc
