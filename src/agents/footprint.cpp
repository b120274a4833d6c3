#include "roost/agents/footprint.h"

#include <set>

namespace roost::agents {

ProcessTable::ProcessTable(const std::vector<platform::ProcessInfo>& processes) {
    for (const platform::ProcessInfo& process : processes) {
        m_processes.emplace(process.pid, process);
        m_children.emplace(process.parent, process.pid);
        m_sessions.emplace(process.session, process.pid);
    }
}

Footprint ProcessTable::footprint(pid_t leader) const {
    Footprint footprint;
    std::vector<pid_t> pending(m_processes.count(leader), leader);
    const auto add = [&](const std::multimap<pid_t, pid_t>& index, pid_t key) {
        for (auto [at, end] = index.equal_range(key); at != end; ++at) {
            pending.push_back(at->second);
        }
    };
    add(m_sessions, leader);
    for (std::set<pid_t> seen; !pending.empty();) {
        const platform::ProcessInfo& process = m_processes.at(pending.back());
        pending.pop_back();
        if (!seen.insert(process.pid).second) {
            continue;
        }
        add(m_children, process.pid);
        footprint.resident_bytes += process.resident_bytes;
        const auto parent = m_processes.find(process.parent);
        const bool left_behind = parent == m_processes.end() || parent->second.session != leader;
        if (process.pid != leader &&
            (process.session != leader || left_behind || parent->second.is_interactive_shell)) {
            footprint.background = process.name;
        }
    }
    return footprint;
}

} // namespace roost::agents
