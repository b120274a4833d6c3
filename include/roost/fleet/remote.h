#pragma once

// Agents on other hosts.

#include "roost/config/settings.h"
#include "roost/remote/host.h"

namespace roost::fleet {

struct RemoteId {
    std::string host;
    std::string id;
};

/// Takes `HOST:ID` apart; nothing for an id of this machine.
std::optional<RemoteId> split_remote_id(const std::string& id);

/// Runs a verb on that host and collects what it prints, which is not yet printable. Unattended, it is safe to call
/// from several threads. Throws if the host cannot be reached.
Outcome run_there(const std::string& host, const Strings& words, const std::string& input = {},
                  remote::Mode mode = remote::Mode::unattended);

/// Runs `VERB ID` for a `HOST:ID` as `run_there` does, and throws the host's reason if it fails.
void act_there(const std::string& verb, const std::string& id);

/// Shows a `HOST:ID` in a window of that session of the caller's tmux server; with no session, in this terminal.
void attach_there(const std::string& id, const std::string& session);

/// The `HOST:ID` that such a window's pane, on the caller's tmux server, shows. Empty for any other pane.
std::string remote_agent_in(const std::string& pane);

/// Gives this terminal to `roost WORDS...` on the host, for a verb that draws the whole screen. Returns its exit code.
int run_in_terminal(const remote::Host& host, const Strings& words);

/// Has the daemon follow a host that has just answered, without waiting for its next attempt. Never throws.
void note_reached(const remote::Host& host) noexcept;

/// Whether the verb only reports, so that nothing is lost by ending it.
bool only_reads(const std::string& verb);

struct HostCheck {
    std::string name;
    bool ok = false;
    std::string detail; ///< the version of its roost, or what is wrong
    std::string hint;
};

/// Tries all configured hosts at once, as the daemon would reach them.
std::vector<HostCheck> check_hosts(const config::Settings& settings);

} // namespace roost::fleet
