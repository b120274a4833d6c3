#pragma once

// Calls to the daemon. Each starts it if none runs, and throws the daemon's `Error` as its own.

#include "roost/ipc/connection.h"
#include "roost/store/view.h"
#include "roost/util/environment.h"

namespace roost::ipc {

/// The message for an op: its arguments, and who asks.
Json make_request(const std::string& op, Json arguments);

/// One request and its reply, for any op. A zero `timeout` waits as long as it takes.
Json call(const std::string& op, Json arguments, Duration timeout = 60s);

/// The same, with the reply as it came.
std::string call_for_text(const std::string& op, const Json& arguments, Duration timeout = 60s);

/// A connection on which the request has been sent, for an op whose replies keep coming.
Connection open_stream(const std::string& op, Json arguments);

/// Whether a daemon listens. Does not start one.
bool daemon_running();

/// Every agent, oldest first, checked against tmux if the daemon has only just started.
std::vector<store::AgentView> list_agents();

/// Only those that have a process, which spares the cost of thousands of old records.
std::vector<store::AgentView> list_live_agents();

/// The agent with exactly this id. With `fresh`, tmux is asked first, so that `watched` and the state are current.
store::AgentView get_agent(const std::string& id, bool fresh = false);

/// Has the daemon ask every tmux server now. Call it before acting on `watched`.
void refresh();

/// Tells the daemon that these records, or their insights, were made, changed or removed.
void reload(const Strings& ids);

/// Tells the daemon to read the agent's new events and look at its pane. Starts it if need be; never waits or throws.
void wake(const std::string& id) noexcept;

struct Launch {
    std::string id; ///< its record is saved
    Strings argv;
    Environment environment;
    std::string conversation;
    bool resumed = false; ///< the environment of the last launch is used, if the daemon still holds it
    bool prompted = false;
    Environment additions; ///< set on top of either environment
};

/// Opens a pane on the caller's tmux server, and returns once the program runs. Throws if it is already live.
store::AgentView launch(const Launch& launch);

struct Close {
    store::State as = store::State::stopped; ///< or `parked`
    bool only_if_idle = false;               ///< refuse, with `Exit::blocked`, an agent that is not idle
    bool unless_watched = false;             ///< refuse one that a person is watching
};

/// Ends the process and closes its pane; returns when both are gone. A parked agent becomes `stopped` if asked to;
/// a finished one stays as it is.
store::AgentView close(const std::string& id, const Close& how = {});

/// Takes in the pane `%N` of the caller's tmux server as this agent's. Its record is saved.
store::AgentView adopt_pane(const std::string& id, const std::string& pane);

/// Blocks until `settled` returns true for these agents, which it is shown at once and after each change.
/// Outlasts a restart of the daemon. Returns false after a non-zero `timeout`; throws if an agent is removed.
bool wait_until(const Strings& ids, const std::function<bool(const std::vector<store::AgentView>&)>& settled,
                Duration timeout = 0ms);

} // namespace roost::ipc
