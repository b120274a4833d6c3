#pragma once

// What keeps agents that start and remove other agents from running away.

#include "roost/config/settings.h"

namespace roost::fleet {

/// Room for one more live agent. Hold it until the agent runs, so that starts in parallel count each other.
class Seat {
public:
    /// An empty `parent` means the calling agent, if any. Throws with `Exit::blocked` if a limit would be passed.
    Seat(const config::Settings& settings, const std::string& id, const std::string& parent);
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat();

    /// Whose child it counts as; this belongs in its record.
    const std::string& parent() const { return m_parent; }

private:
    std::string m_parent;
    fs::path m_file;
    std::optional<FileLock> m_held;
};

enum class Act { make_tree, remove_tree, move };

/// Outside an agent's pane this does nothing. Inside, it throws with `Exit::blocked` unless the act is allowed there
/// or a person says yes in tmux. `what` completes "agent X wants to ...". Call it with no lock held.
void require_approval(const config::Settings& settings, Act act, const std::string& what);

/// While it lives, this process needs no approval for the act, because one yes covered a larger operation.
class Granted {
public:
    explicit Granted(Act act);
    Granted(const Granted&) = delete;
    Granted& operator=(const Granted&) = delete;
    ~Granted();

private:
    Act m_act;
};

} // namespace roost::fleet
