#pragma once

#include "roost/daemon/roster.h"
#include "roost/tmux/link.h"

namespace roost::daemon {

/// Keeps the agents on one tmux server in step with it. It lists the panes at a pace that follows their activity,
/// looks at those that printed, and hands what it sees to the state machine.
class ServerTracker {
public:
    ServerTracker(const fs::path& socket, Roster& roster, SettingsCache& settings,
                  std::function<void(ServerTracker&)> on_listing);

    tmux::Link& link() { return m_link; }

    /// The last listing; empty if no server runs.
    const tmux::Listing& listing() const { return m_listing; }
    const tmux::Pane* pane_of(const Agent& agent) const;

    std::vector<tmux::Client> people() const { return m_listing.people(); }

    /// Why the last listing failed, if a server runs but did not give one.
    const std::string& problem() const { return m_problem; }

    /// Calls back once a listing that started after this call has been applied, or has failed.
    void sync(loop::Callback done = {});

    /// The same, without waiting for the looks at panes and the closings that the listing leads to.
    void list(loop::Callback done);

    /// Closes the pane of a launch that failed, if it has one.
    void discard(const std::string& run, loop::Callback done);

    /// Something happened to this agent: look at its pane soon, and keep a fast pace for a while.
    void stir(const std::string& id);

    /// Captures the agent's pane now and feeds the state machine, then calls back. False if the pane could not be read.
    void look(const std::string& id, std::function<void(bool)> done);

    /// Gives up the control client for good, as the daemon leaves.
    void release();

private:
    /// A flood of notifications costs no more listings than this allows.
    static constexpr Duration notified_pace = 25ms;

    struct Watch {
        Time looked = 0;   ///< when its last capture was asked for
        Time activity = 0; ///< its window's, as last listed
        Time stirred = 0;
    };

    Roster& m_roster;
    SettingsCache& m_settings;
    std::function<void(ServerTracker&)> m_on_listing;
    tmux::Link m_link;
    tmux::Listing m_listing;
    std::string m_settled_output; ///< the listing as it came, if it left nothing to do
    std::set<std::string> m_live_runs;
    std::string m_problem;
    std::set<std::string> m_finishing; ///< runs whose panes are being closed
    std::map<std::string, std::size_t> m_pane_by_run;
    std::map<std::string, Watch> m_watches; ///< by run
    loop::Timer m_timer;
    bool m_listing_open = false;
    bool m_tick_missed = false;
    bool m_released = false;
    std::size_t m_open_looks = 0;
    Time m_last_tick = 0;
    std::vector<loop::Callback> m_next_waiters;

    std::vector<Agent*> tracked_agents();

    /// The agent, if it is still on the launch that a request was made for.
    Agent* on_run(const std::string& id, const std::string& run);
    bool wants_look(Agent& agent, Time time);
    void schedule(Duration delay);
    void tick();
    void look_where_due();
    void after_open_work(const tmux::Link::OnReply& done);
    void apply(const tmux::Reply& reply, const std::set<std::string>& expected_runs);
    bool follow_listing(const std::set<std::string>& expected_runs);
    void follow_pane(Agent& agent, const tmux::Pane& pane);
    void see(Agent& agent, agents::Screen screen);
    void lose_pane(Agent& agent);
    void finish(Agent& agent, const tmux::Pane& pane);
    void close_strays();
    Duration pace();
};

/// One `ServerTracker` for each tmux server that has, or shows, agents.
class Tracker {
public:
    Tracker(Roster& roster, SettingsCache& settings) : m_roster(roster), m_settings(settings) {}

    /// Starts tracking it if need be. The reference stays good for the daemon's life.
    ServerTracker& server(const fs::path& socket);
    ServerTracker& server_of(const Agent& agent) { return server(agent.status.place.socket); }
    const std::map<fs::path, std::unique_ptr<ServerTracker>>& servers() const { return m_servers; }

    /// `sync` on each server with a live agent. A server that does not answer holds it up for `patience` at most.
    void sync_all(loop::Callback done, Duration patience = 2s);

    /// After each listing of any server.
    void on_listing(std::function<void(ServerTracker&)> observer);

private:
    Roster& m_roster;
    SettingsCache& m_settings;
    std::map<fs::path, std::unique_ptr<ServerTracker>> m_servers;
    std::vector<std::function<void(ServerTracker&)>> m_observers;
};

/// Whether the agent's process, as last seen, still runs.
bool process_runs(const store::Place& place);

/// Names one launch. Its start tells this daemon's panes from those of another state folder.
std::string new_run_name();
bool is_our_run(std::string_view run);

} // namespace roost::daemon
