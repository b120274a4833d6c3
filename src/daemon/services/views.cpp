// Answers what the agents are doing: once, or as a stream.

#include <csignal>

#include "roost/daemon/service.h"
#include "roost/store/table.h"
#include "roost/util/format.h"

namespace roost::daemon {
namespace {

class Views : public Service {
public:
    explicit Views(Context& context) : m_context(context) {
        Listener& listener = context.listener;
        listener.handle("list", [this](const Json& request, const PeerPtr& peer) {
            when_current(peer->guard([this, peer, live_only = request.value("live_only", false)] {
                std::vector<Shown*> agents = everyone();
                std::erase_if(agents,
                              [&](const Shown* agent) { return live_only && !store::is_live(agent->view.state); });
                peer->reply_text(formatted(R"({{"damaged":{},"agents":{}}})", dump_json(damage()), array_of(agents)));
            }));
        });
        listener.handle("table", [this](const Json& request, const PeerPtr& peer) {
            const Page page{request.at("width").get<std::optional<std::size_t>>(), request.at("colour")};
            when_current(
                peer->guard([this, peer, page] { peer->reply({{"damaged", damage()}, {"table", table(page)}}); }));
        });
        listener.handle("get", [this](const Json& request, const PeerPtr& peer) { get(request, peer); });
        listener.handle("subscribe", [this](const Json& request, const PeerPtr& peer) { subscribe(request, peer); });
        context.roster.on_view([this](const std::string& id) { changed(id); });
    }

private:
    struct Subscriber {
        PeerPtr peer;
        std::set<std::string> ids; ///< empty: all
    };

    /// Kept until the agent changes.
    struct Shown {
        store::AgentView view;
        std::string json; ///< empty until it is asked for
    };

    Context& m_context;
    std::map<std::string, Shown> m_shown;
    std::vector<Subscriber> m_subscribers;
    std::set<std::string> m_changed;
    loop::Timer m_flush;

    static bool seems_gone(const Agent& agent) {
        return store::is_live(agent.status.state) && agent.status.place.pid > 0 && kill(agent.status.place.pid, 0) != 0;
    }

    /// A pane that was closed a moment ago may not have been listed yet; its process shows that more cheaply.
    void when_current(const loop::Callback& answer) {
        m_context.roster.rescan();
        const bool stale =
            std::ranges::any_of(m_context.roster.agents(), [](const auto& entry) { return seems_gone(entry.second); });
        stale ? m_context.tracker.sync_all(answer) : answer();
    }

    void get(const Json& request, const PeerPtr& peer) {
        const std::string id = request.at("id");
        if (m_context.roster.remote().contains(id)) {
            return peer->reply(m_context.roster.remote().at(id));
        }
        Agent& agent = m_context.roster.get(id);
        if (store::is_live(agent.status.state)) {
            m_context.roster.read_events(agent);
        }
        const loop::Callback answer = peer->guard([this, id, peer] { peer->reply(m_context.roster.get(id).view()); });
        request.value("fresh", false) || seems_gone(agent) ? m_context.tracker.sync_all(answer) : answer();
    }

    Shown* find(const std::string& id) {
        if (const auto known = m_shown.find(id); known != m_shown.end()) {
            return &known->second;
        }
        if (const Agent* agent = m_context.roster.find(id)) {
            return &(m_shown[id] = {agent->view()});
        }
        const auto remote = m_context.roster.remote().find(id);
        return remote != m_context.roster.remote().end() ? &(m_shown[id] = {remote->second}) : nullptr;
    }

    /// Oldest first.
    std::vector<Shown*> everyone() {
        std::vector<Shown*> agents;
        for (const auto& [id, agent] : m_context.roster.agents()) {
            agents.push_back(find(id));
        }
        for (const auto& [id, view] : m_context.roster.remote()) {
            agents.push_back(find(id));
        }
        std::ranges::stable_sort(agents, {}, [](const Shown* agent) { return agent->view.created; });
        return agents;
    }

    Strings damage() const {
        Strings problems;
        for (const auto& [id, problem] : m_context.roster.damaged()) {
            problems.push_back(problem);
        }
        return problems;
    }

    /// Laying it out here spares `ls` the parsing of every agent.
    std::string table(const Page& page) {
        std::vector<const store::AgentView*> views;
        std::ranges::transform(everyone(), std::back_inserter(views), [](const Shown* agent) { return &agent->view; });
        return views.empty() ? "" : format_table(store::agent_table(views, now()), page);
    }

    static std::string array_of(const std::vector<Shown*>& agents) {
        std::string array = "[";
        for (Shown* agent : agents) {
            if (agent->json.empty()) {
                agent->json = dump_json(agent->view);
            }
            array.append(array.size() > 1 ? "," : "").append(agent->json);
        }
        return array + "]";
    }

    /// No ids stand for everyone.
    void send_update(const PeerPtr& peer, const Strings& ids, bool whole) {
        std::vector<Shown*> agents = ids.empty() ? everyone() : std::vector<Shown*>{};
        Strings removed;
        for (const std::string& id : ids) {
            Shown* agent = find(id);
            agent != nullptr ? agents.push_back(agent) : removed.push_back(id);
        }
        peer->reply_text(
            formatted(R"({{"whole":{},"removed":{},"agents":{}}})", whole, dump_json(removed), array_of(agents)));
    }

    void subscribe(const Json& request, const PeerPtr& peer) {
        const Strings ids = request.value("ids", Strings{});
        when_current([this, ids, peer] {
            for (const std::string& id : ids) {
                if (Agent* agent = m_context.roster.find(id); agent != nullptr && store::is_live(agent->status.state)) {
                    m_context.roster.read_events(*agent);
                }
            }
            send_update(peer, ids, true);
            m_subscribers.push_back({peer, {ids.begin(), ids.end()}});
        });
    }

    void changed(const std::string& id) {
        m_shown.erase(id);
        std::erase_if(m_subscribers, [](const Subscriber& subscriber) { return !subscriber.peer->connected(); });
        if (!m_subscribers.empty() && m_changed.insert(id).second && !m_flush.running()) {
            m_flush.start(0ms, [this] { flush(); });
        }
    }

    void flush() {
        const std::set<std::string> changed_ids = std::exchange(m_changed, {});
        for (const Subscriber& subscriber : m_subscribers) {
            Strings ids;
            std::ranges::copy_if(changed_ids, std::back_inserter(ids), [&](const std::string& id) {
                return subscriber.ids.empty() || subscriber.ids.contains(id);
            });
            if (!ids.empty()) {
                send_update(subscriber.peer, ids, false);
            }
        }
    }
};

const RegisteredService views_service{make_service<Views>};

} // namespace
} // namespace roost::daemon
