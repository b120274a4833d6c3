// What a server's tracker does when a pane dies or vanishes.

#include "roost/daemon/pane_log.h"
#include "roost/daemon/tracker.h"
#include "roost/tmux/commands.h"
#include "roost/util/platform.h"

namespace roost::daemon {
namespace {

using Cause = agents::Ending::Cause;

/// A server whose socket file was deleted cannot be reached, but its agents live on.
bool still_under_server(const store::Place& place) {
    const auto process = platform::process_info(place.pid);
    return process && process->started == place.pid_started && process->parent == place.server_pid;
}

void record_ending(Roster& roster, Agent& agent, const agents::Ending& ending) {
    roster.read_events(agent);
    store::Status status = agents::after_ending(agent.status, ending, now());
    status.place.pane.clear();
    agent.watched = false;
    agent.screen = {};
    roster.set_status(agent, std::move(status), "process");
}

} // namespace

void ServerTracker::lose_pane(Agent& agent) {
    const store::Status& status = agent.status;
    const bool same_server = !m_listing.panes.empty() && m_listing.server_pid == status.place.server_pid;
    if (status.exit) {
        record_ending(m_roster, agent, {.status = *status.exit});
    } else if (same_server || status.place.pane.empty()) {
        record_ending(m_roster, agent, {.cause = Cause::pane_closed});
    } else if (!still_under_server(status.place)) {
        record_ending(m_roster, agent, {.cause = Cause::server_lost});
    }
}

void ServerTracker::finish(Agent& agent, const tmux::Pane& pane) {
    const std::string id = agent.record.id;
    if (!m_finishing.insert(pane.run).second) {
        return;
    }
    if (!agent.status.closing) {
        // Saved before the pane goes, so that a crash in between cannot lose it.
        store::Status status = agent.status;
        status.exit = pane.status;
        m_roster.set_status(agent, std::move(status), "process");
    }
    const bool whole_output_kept = agent.record.exec;
    const std::string last_screen = agent.screen.text;
    m_link.request(tmux::capture_history(pane.id, pane_log_rows), [=, this](const tmux::Reply& history) {
        // A full-screen program leaves nothing in the history.
        const std::string output = trim(history.output).empty() ? last_screen : history.output;
        if (!whole_output_kept) {
            loop::guarded([&] { save_pane_log(id, output); });
        }
        if (pane.session_windows == 1 && pane.window_panes == 1) {
            for (const tmux::Line& line : tmux::move_clients_away(pane.session, m_listing)) {
                m_link.request(line);
            }
        } else {
            m_link.request({tmux::set_widget("roost_state", "", pane.session)});
        }
        const agents::Ending ending{.status = pane.status.value_or(0), .detail = std::string(trim(output))};
        m_link.request({{"kill-pane", "-t", pane.id}}, [=, this](const tmux::Reply& /*reply*/) {
            after_sink_closes(id, [=, this] {
                m_finishing.erase(pane.run);
                if (Agent* ended = on_run(id, pane.run)) {
                    record_ending(m_roster, *ended, ending);
                }
                schedule(notified_pace);
            });
        });
    });
}

/// Dead panes of ours that no agent claims: a crash came between opening one and recording it, or the record is gone.
void ServerTracker::close_strays() {
    for (const auto& [run, index] : m_pane_by_run) {
        const tmux::Pane& pane = m_listing.panes[index];
        const auto claims = [&](const auto& entry) {
            return entry.second.launching && entry.second.status.place.run == pane.run;
        };
        if (pane.dead && !m_live_runs.contains(run) && std::ranges::none_of(m_roster.agents(), claims)) {
            m_link.request({{"kill-pane", "-t", pane.id}});
        }
    }
}

void ServerTracker::discard(const std::string& run, loop::Callback done) {
    list([this, run, done = std::move(done)] {
        const auto found = m_pane_by_run.find(run);
        m_link.request(found != m_pane_by_run.end() ? tmux::Line{{"kill-pane", "-t", m_listing.panes[found->second].id}}
                                                    : tmux::Line{},
                       [done](const tmux::Reply& /*reply*/) { done(); });
    });
}

} // namespace roost::daemon
