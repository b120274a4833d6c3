#pragma once

#include <map>

#include "roost/util/platform.h"

namespace roost::agents {

/// What an agent's processes amount to.
struct Footprint {
    std::int64_t resident_bytes = 0;
    std::string background; ///< the name of a process that works on by itself; empty if there is none
};

/// The machine's processes at one moment.
class ProcessTable {
public:
    explicit ProcessTable(const std::vector<platform::ProcessInfo>& processes);

    /// Of the pane whose first process is `leader`. Helpers that a program keeps, such as language and MCP servers,
    /// stay its children in its session. Work has a session of its own, was left behind by its parent, or is a
    /// shell's job.
    Footprint footprint(pid_t leader) const;

private:
    std::map<pid_t, platform::ProcessInfo> m_processes;
    std::multimap<pid_t, pid_t> m_children;
    std::multimap<pid_t, pid_t> m_sessions;
};

} // namespace roost::agents
