#include "roost/fleet/attach.h"

#include <unistd.h>

#include "roost/fleet/lifecycle.h"
#include "roost/fleet/remote.h"
#include "roost/ipc/client.h"
#include "roost/remote/relay.h"
#include "roost/tmux/listing.h"
#include "roost/util/format.h"

namespace roost::fleet {
namespace {

using store::AgentView;
using store::State;

/// Where the viewer stands on the caller's tmux server.
class Standpoint {
public:
    explicit Standpoint(const Viewer& viewer)
        : m_listing(tmux::parse_listing(tmux::ask(m_socket, tmux::list_everything()).output)),
          m_pane(viewer.pane.empty() ? env("TMUX_PANE") : viewer.pane) {
        const tmux::Pane* pane = m_listing.find_pane(m_pane);
        m_session = pane != nullptr ? pane->session : "";
        // Left to itself, tmux might pick the daemon's control client.
        const auto rank = [&](const tmux::Client& client) {
            return std::tuple(client.name == viewer.client, client.session == m_session, client.activity);
        };
        const std::vector<tmux::Client> people = m_listing.people();
        if (const auto best = std::ranges::max_element(people, {}, rank);
            best != people.end() && !env("TMUX").empty()) {
            m_client = *best;
            m_session = pane != nullptr ? m_session : best->session;
        }
        // Such a window is in a local session, perhaps another agent's.
        if (pane != nullptr && pane->session_windows > 1) {
            m_remote_agent = remote_agent_in(m_pane);
        }
    }

    const std::optional<tmux::Client>& client() const { return m_client; }

    /// Where a new window would go; empty outside tmux.
    std::string session() const {
        if (env("TMUX").empty() || !m_session.empty()) {
            return env("TMUX").empty() ? "" : m_session;
        }
        const auto pane = std::ranges::find_if(m_listing.panes, [](const tmux::Pane& any) { return any.run.empty(); });
        return pane != m_listing.panes.end() ? pane->session : "";
    }

    const tmux::Pane* pane_of(const AgentView& agent) const {
        return agent.host.empty() && agent.socket == m_socket ? m_listing.find_pane(agent.pane) : nullptr;
    }

    bool shows(const AgentView& agent) const {
        if (!m_remote_agent.empty()) {
            return agent.id == m_remote_agent;
        }
        const tmux::Pane* pane = pane_of(agent);
        return pane != nullptr && (pane->id == m_pane || (agent.managed && pane->session == m_session));
    }

    /// The agent that was looked at before this one.
    std::string last_seen(const std::vector<AgentView>& agents) const {
        const tmux::Line list{{"list-sessions", "-F", "#{session_id} #{session_last_attached} #{session_name}"}};
        std::map<std::string, std::int64_t> seen;
        for (const std::string& row : split(tmux::ask(m_socket, list).output, '\n')) {
            const Strings fields = split(row, ' ');
            // tmux counts whole seconds, but knows the client's previous session exactly.
            const bool previous = m_client && fields.size() == 3 && fields[2] == m_client->last_session;
            seen[fields.at(0)] = previous ? INT64_MAX : parse_integer(fields.at(1)).value_or(0);
        }
        std::pair<std::int64_t, std::string> best;
        for (const AgentView& agent : agents) {
            if (const tmux::Pane* pane = pane_of(agent);
                pane != nullptr && !shows(agent) && seen[pane->session] > best.first) {
                best = {seen[pane->session], agent.id};
            }
        }
        return best.second;
    }

private:
    fs::path m_socket = tmux::caller_socket();
    tmux::Listing m_listing;
    std::string m_pane;
    std::string m_session;
    std::string m_remote_agent;
    std::optional<tmux::Client> m_client;
};

} // namespace

std::string agent_in_view(const Viewer& viewer) {
    const Standpoint here(viewer);
    const std::vector<AgentView> agents = ipc::list_live_agents();
    const auto found = std::ranges::find_if(agents, [&](const AgentView& agent) { return here.shows(agent); });
    return found != agents.end() ? found->id : "";
}

std::string jump_target(Jump jump, const Viewer& viewer) {
    const Standpoint here(viewer);
    std::vector<AgentView> agents = ipc::list_live_agents();
    std::erase_if(agents,
                  [&](const AgentView& agent) { return jump == Jump::waiting && agent.state != State::waiting; });
    if (agents.empty()) {
        throw Error(jump == Jump::waiting ? "no agent is waiting" : "no agent is running");
    }
    if (jump == Jump::last) {
        const std::string id = here.last_seen(agents);
        return id.empty() ? throw Error("no other agent has been looked at yet") : id;
    }
    if (jump == Jump::waiting) {
        std::ranges::stable_sort(agents, {}, &AgentView::since);
    } else if (jump == Jump::previous) {
        std::ranges::reverse(agents);
    }
    const auto current = std::ranges::find_if(agents, [&](const AgentView& agent) { return here.shows(agent); });
    return (current == agents.end() || current + 1 == agents.end() ? agents.front() : current[1]).id;
}

void attach(const std::string& id, Console& console, const Viewer& viewer) {
    if (split_remote_id(id)) {
        return attach_there(id, Standpoint(viewer).session());
    }
    AgentView agent = ipc::get_agent(id);
    if (store::is_finished(agent.state)) {
        throw Error(formatted("{} has ended ({}), so it has no pane", id, store::name_of(agent.state)),
                    formatted("See `roost logs {0}`, or bring it back with `roost resume {0}`.", id));
    }
    if (remote::show_to_caller(id)) {
        return;
    }
    const Standpoint here(viewer);
    const bool same_server = agent.state == State::parked || agent.socket == tmux::caller_socket();
    const bool switching = same_server && here.client();
    if (!switching && isatty(0) == 0) {
        throw Error(formatted("cannot show {}: there is no terminal, and no tmux client to switch", id),
                    formatted("Run `roost attach {}` at a terminal.", id));
    }
    if (agent.state == State::parked) {
        agent = resume(id, "", console);
    }
    if (agent.pane.empty()) {
        throw Error(formatted("{} has no pane: it is {}", id, store::name_of(agent.state)),
                    formatted("See `roost status {}`.", id));
    }
    if (switching) {
        tmux::tell(agent.socket, {{"switch-client", "-c", here.client()->name, "-t", agent.pane}});
        return;
    }
    Environment outside = current_environment();
    outside.erase("TMUX");
    console.progress("");
    const Outcome outcome = run({.argv = {"tmux", "-N", "-S", agent.socket, "attach-session", "-t", agent.pane},
                                 .environment = outside,
                                 .streams = Command::Streams::terminal});
    if (!outcome.ok()) {
        throw Error(formatted("tmux could not attach to {}", id));
    }
}

} // namespace roost::fleet
