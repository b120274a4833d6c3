#pragma once

#include "roost/tmux/protocol.h"
#include "roost/util/process.h"

namespace roost::tmux {

struct Version {
    int major = 0;
    int minor = 0;

    auto operator<=>(const Version&) const = default;
};

inline constexpr Version oldest_version{3, 3};

/// Reads `3.3a`, `tmux 3.4` or `next-3.8`. A development build counts as the release before it.
std::optional<Version> parse_version(std::string_view text);

/// Throws if tmux is not on PATH or is too old.
Version require_tmux();

/// The server of `$TMUX`, else the default one. It need not be running.
fs::path caller_socket();

/// The client that runs a batch from its input. It starts a server only if asked to.
Command batch_command(const fs::path& socket, bool start_server = false);

/// The replies to these requests, from how that client ended.
std::vector<Reply> batch_replies(const Outcome& outcome, const Strings& nonces);

/// Runs one line and waits, for code outside the daemon.
Reply ask(const fs::path& socket, const Line& line);

/// `ask`, but throws on failure and returns the output less its last newline.
std::string tell(const fs::path& socket, const Line& line);

} // namespace roost::tmux
