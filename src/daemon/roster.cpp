#include "roost/daemon/roster.h"

#include "roost/util/error.h"
#include "roost/util/format.h"

namespace roost::daemon {
namespace {

template <class Observers, class... Args>
void tell(const Observers& observers, Args&... args) {
    for (const auto& observer : observers) {
        loop::guarded([&] { observer(args...); });
    }
}

/// A spinner changes the summary several times a second, which is not worth a write each.
bool worth_saving_now(store::Status before, const store::Status& after) {
    before.summary = after.summary;
    before.evidence = after.evidence;
    return before != after;
}

} // namespace

void Roster::load() {
    rescan();
    for (auto& [id, agent] : m_agents) {
        if (store::is_live(agent.status.state)) {
            loop::guarded([this, &live = agent] { read_events(live); });
        }
    }
}

void Roster::rescan() {
    std::error_code error;
    const auto changed = fs::last_write_time(store::records_dir(), error);
    std::set<std::string> doubtful = m_unfinished;
    for (const auto& [id, problem] : m_damaged) {
        doubtful.insert(id);
    }
    if (changed != m_scanned) {
        // A second change within one tick of the file system's clock would leave the time as it is.
        m_scanned = !error && fs::file_time_type::clock::now() - changed < 50ms ? fs::file_time_type{} : changed;
        const Strings ids = store::record_ids();
        std::ranges::copy_if(ids, std::inserter(doubtful, doubtful.end()),
                             [&](const std::string& id) { return !find(id); });
        for (const auto& [id, agent] : m_agents) {
            if (!std::ranges::binary_search(ids, id)) {
                doubtful.insert(id);
            }
        }
    }
    for (const std::string& id : doubtful) {
        reload(id);
    }
}

void Roster::reload(const std::string& id) {
    m_damaged.erase(id);
    m_unfinished.erase(id);
    std::optional<store::Record> record;
    try {
        record = store::find_record(id);
    } catch (const Error& error) {
        m_damaged[id] = error.what();
        return;
    }
    Agent* known = find(id);
    if (!record) {
        if (path_taken(store::record_dir(id))) {
            m_unfinished.insert(id);
        }
        m_unsaved.erase(id);
        if (m_agents.erase(id) > 0) {
            tell(m_view_observers, id);
        }
        return;
    }
    // The name may have passed to another agent, by a removal and a start or an undo.
    if (known == nullptr || known->record.created != record->created) {
        known = &(m_agents[id] = Agent{.status = store::load_status(id)});
    }
    known->record = std::move(*record);
    known->insights = store::load_insights(id);
    tell(m_view_observers, id);
}

Agent* Roster::find(const std::string& id) {
    const auto found = m_agents.find(id);
    return found != m_agents.end() ? &found->second : nullptr;
}

Agent& Roster::get(const std::string& id) {
    if (find(id) == nullptr && store::is_valid_id(id)) {
        reload(id);
    }
    if (Agent* agent = find(id)) {
        return *agent;
    }
    if (m_damaged.contains(id)) {
        throw Error(m_damaged.at(id));
    }
    throw Error(formatted("no agent is called {}", id), "List the agents with `roost ls`.");
}

const agents::Rules& Roster::rules(Agent& agent) {
    if (!agent.rules) {
        agent.rules = agents::rules_for(*m_settings.get(agent.record.project), agent.record);
    }
    return *agent.rules;
}

void Roster::read_events(Agent& agent) {
    std::uint64_t offset = agent.status.events_read;
    std::vector<store::Event> events = store::read_events(agent.record.id, offset);
    std::erase_if(events, [](const store::Event& event) { return event.source == "roost"; });
    agent.status.events_read = events.empty() ? offset : agent.status.events_read;
    for (const store::Event& event : events) {
        store::Status next = agents::after_event(agent.status, rules(agent), event);
        next.events_read = event.end;
        set_status(agent, std::move(next), formatted("{} {}", event.source, event.name));
        tell(m_event_observers, agent, event);
    }
}

void Roster::set_status(Agent& agent, store::Status status, std::string_view evidence) {
    if (status != agent.status) {
        const store::Status before = std::exchange(agent.status, std::move(status));
        const std::string& id = agent.record.id;
        m_unsaved.insert(id);
        loop::guarded([&] {
            if (worth_saving_now(before, agent.status)) {
                store::save_status(id, agent.status);
                m_unsaved.erase(id);
            }
            if (before.state != agent.status.state) {
                store::append_event(id, {.name = "state",
                                         .source = "roost",
                                         .text = agent.status.evidence,
                                         .data = {{"state", store::name_of(agent.status.state)}}});
            }
        });
        if (!m_unsaved.empty() && !m_save.running()) {
            m_save.start(10s, [this] { save_pending(); });
        }
        tell(m_status_observers, agent, before);
        tell(m_view_observers, id);
    }
    tell(m_evidence_observers, agent, evidence);
}

void Roster::set_watched(Agent& agent, bool watched) {
    if (std::exchange(agent.watched, watched) != watched) {
        tell(m_view_observers, agent.record.id);
    }
}

void Roster::save_pending() {
    for (const std::string& id : std::exchange(m_unsaved, {})) {
        loop::guarded([&] { store::save_status(id, get(id).status); });
    }
}

void Roster::set_remote(const std::string& id, std::optional<store::AgentView> view) {
    if (view) {
        m_remote[id] = std::move(*view);
    } else {
        m_remote.erase(id);
    }
    tell(m_view_observers, id);
}

void Roster::on_status(std::function<void(Agent&, const store::Status&)> observer) {
    m_status_observers.push_back(std::move(observer));
}

void Roster::on_event(std::function<void(Agent&, const store::Event&)> observer) {
    m_event_observers.push_back(std::move(observer));
}

void Roster::on_evidence(std::function<void(Agent&, std::string_view)> observer) {
    m_evidence_observers.push_back(std::move(observer));
}

void Roster::on_view(std::function<void(const std::string&)> observer) {
    m_view_observers.push_back(std::move(observer));
}

} // namespace roost::daemon
