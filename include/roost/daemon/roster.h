#pragma once

#include <set>

#include "roost/agents/machine.h"
#include "roost/daemon/settings_cache.h"
#include "roost/store/view.h"
#include "roost/util/loop.h"

namespace roost::daemon {

/// All that the daemon knows of one agent.
struct Agent {
    store::Record record;
    store::Status status; ///< change it only through `Roster::set_status`
    store::Insights insights;
    std::shared_ptr<const agents::Rules> rules; ///< see `Roster::rules`
    agents::Screen screen;                      ///< the last look at its pane
    bool watched = false;
    bool launching = false; ///< its pane is being opened, so a listing without it means nothing

    store::AgentView view() const { return store::make_view(record, status, insights, watched); }
};

/// The agents, in step with their records, and who wants to hear of changes.
/// An `Agent&` is good until the loop turns: across a callback, keep the id and `find` it again.
class Roster {
public:
    explicit Roster(SettingsCache& settings) : m_settings(settings) {}

    /// Reads every record. Call it once observers are in place, so that they hear of events that came meanwhile.
    void load();

    /// Takes in records that were added or removed without a word to the daemon.
    void rescan();

    /// Reads the agent's record and insights again, adding or dropping it as need be.
    void reload(const std::string& id);

    std::map<std::string, Agent>& agents() { return m_agents; }
    Agent* find(const std::string& id);

    /// Throws if there is none.
    Agent& get(const std::string& id);

    const agents::Rules& rules(Agent& agent);

    /// Feeds the agent's unread events to the state machine.
    void read_events(Agent& agent);

    /// Saves the status and tells the observers, if it differs. `evidence` is what led to it, for the trace.
    void set_status(Agent& agent, store::Status status, std::string_view evidence);
    void set_watched(Agent& agent, bool watched);

    /// Writes statuses whose saving was put off, since only their summary had changed.
    void save_pending();

    /// After each change of an agent's status.
    void on_status(std::function<void(Agent&, const store::Status& before)> observer);

    /// After each event from the agent itself, once the status reflects it.
    void on_event(std::function<void(Agent&, const store::Event&)> observer);

    /// After each piece of evidence, whether or not it changed anything.
    void on_evidence(std::function<void(Agent&, std::string_view evidence)> observer);

    /// After anything in the agent's view may have changed, or it was added or removed.
    void on_view(std::function<void(const std::string& id)> observer);

    /// Why some records could not be read, by id.
    const std::map<std::string, std::string>& damaged() const { return m_damaged; }

    /// Agents of other hosts, by `HOST:ID`. They are listed and counted, but not tracked here.
    const std::map<std::string, store::AgentView>& remote() const { return m_remote; }
    void set_remote(const std::string& id, std::optional<store::AgentView> view);

private:
    SettingsCache& m_settings;
    std::map<std::string, Agent> m_agents;
    std::map<std::string, store::AgentView> m_remote;
    std::map<std::string, std::string> m_damaged;
    std::set<std::string> m_unsaved;
    std::set<std::string> m_unfinished; ///< folders that had no record yet
    fs::file_time_type m_scanned;
    loop::Timer m_save;

    std::vector<std::function<void(Agent&, const store::Status&)>> m_status_observers;
    std::vector<std::function<void(Agent&, const store::Event&)>> m_event_observers;
    std::vector<std::function<void(Agent&, std::string_view)>> m_evidence_observers;
    std::vector<std::function<void(const std::string&)>> m_view_observers;
};

} // namespace roost::daemon
