#include "roost/workspace/tree_users.h"

#include <map>
#include <unistd.h>

namespace roost::workspace {
namespace {

using Processes = std::map<pid_t, platform::ProcessInfo>;

/// tmux runs hooks and status commands in a session's folder. Unlike panes, they stay in the server's own session.
bool is_tmux_job(const platform::ProcessInfo& process, const Processes& processes) {
    const auto leader = processes.find(process.session);
    return process.pid != process.session && leader != processes.end() && leader->second.name == "tmux: server";
}

bool is_passing(const platform::ProcessInfo& user, const Processes& processes, const std::set<pid_t>& ending) {
    if (user.pid == getpid()) {
        return false;
    }
    if (is_tmux_job(user, processes)) {
        return true;
    }
    std::set<pid_t> seen;
    for (auto at = processes.find(user.pid); at != processes.end() && seen.insert(at->first).second;
         at = processes.find(at->second.parent)) {
        const platform::ProcessInfo& process = at->second;
        if (ending.contains(process.pid) || ending.contains(process.session) || process.name == "roost") {
            return true;
        }
    }
    return false;
}

} // namespace

std::vector<std::optional<TreeUser>> find_tree_users(const std::vector<fs::path>& trees,
                                                     const std::set<pid_t>& ending) {
    std::vector<std::optional<TreeUser>> users(trees.size());
    if (trees.empty()) {
        return users;
    }
    std::map<std::string, std::size_t, std::less<>> by_path;
    for (std::size_t index = 0; index < trees.size(); ++index) {
        by_path[fs::weakly_canonical(trees[index])] = index;
    }
    Processes processes;
    for (platform::ProcessInfo& process : platform::all_processes()) {
        processes[process.pid] = std::move(process);
    }
    for (const auto& [pid, process] : processes) {
        for (const fs::path& used : platform::paths_in_use(pid)) {
            for (std::string_view path = used.native(); path.starts_with('/'); path = path.substr(0, path.rfind('/'))) {
                const auto tree = by_path.find(path);
                if (tree != by_path.end() && (!users[tree->second] || users[tree->second]->passing)) {
                    users[tree->second] = {pid, process.name, is_passing(process, processes, ending)};
                }
            }
        }
    }
    return users;
}

} // namespace roost::workspace
