// Answers what the agents are doing: once, or as a stream.

#include <csignal>

#include <fmt/format.h>

#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

class Views : public Service {
public:
    explicit Views(Context& context) : m_context(context) {
        Listener& listener = context.listener;
        listener.handle("list", [this](const Json& /*request*/, const PeerPtr& peer) {
            when_current(peer->guard([this, peer] {
                peer->reply_text(fmt::format(R"({{"damaged":{},"agents":{}}})", dump_json(m_context.roster.damaged()),
                                             array_of(all_ids())));
            }));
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

    Context& m_context;
    std::map<std::string, std::string> m_texts;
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
            return peer->reply_text(*text_of(id));
        }
        Agent& agent = m_context.roster.get(id);
        if (store::is_live(agent.status.state)) {
            m_context.roster.read_events(agent);
        }
        const loop::Callback answer = peer->guard([this, id, peer] { peer->reply(m_context.roster.get(id).view()); });
        request.value("fresh", false) || seems_gone(agent) ? m_context.tracker.sync_all(answer) : answer();
    }

    const std::string* text_of(const std::string& id) {
        if (const auto known = m_texts.find(id); known != m_texts.end()) {
            return &known->second;
        }
        if (const Agent* agent = m_context.roster.find(id)) {
            return &(m_texts[id] = dump_json(agent->view()));
        }
        const auto remote = m_context.roster.remote().find(id);
        return remote != m_context.roster.remote().end() ? &(m_texts[id] = dump_json(remote->second)) : nullptr;
    }

    /// Oldest first.
    Strings all_ids() {
        std::vector<std::pair<Time, std::string>> order;
        for (const auto& [id, agent] : m_context.roster.agents()) {
            order.emplace_back(agent.record.created, id);
        }
        for (const auto& [id, view] : m_context.roster.remote()) {
            order.emplace_back(view.created, id);
        }
        std::ranges::sort(order);
        Strings ids;
        for (auto& [created, id] : order) {
            ids.push_back(std::move(id));
        }
        return ids;
    }

    std::string array_of(const Strings& ids) {
        std::string array = "[";
        for (const std::string& id : ids) {
            if (const std::string* text = text_of(id)) {
                array.append(array.size() > 1 ? "," : "").append(*text);
            }
        }
        return array + "]";
    }

    void send_update(const PeerPtr& peer, const Strings& ids, bool whole) {
        Strings removed;
        std::ranges::copy_if(ids, std::back_inserter(removed), [&](const std::string& id) { return !text_of(id); });
        peer->reply_text(
            fmt::format(R"({{"whole":{},"removed":{},"agents":{}}})", whole, dump_json(removed), array_of(ids)));
    }

    void subscribe(const Json& request, const PeerPtr& peer) {
        const Strings ids = request.value("ids", Strings{});
        when_current([this, ids, peer] {
            for (const std::string& id : ids) {
                if (Agent* agent = m_context.roster.find(id); agent != nullptr && store::is_live(agent->status.state)) {
                    m_context.roster.read_events(*agent);
                }
            }
            send_update(peer, ids.empty() ? all_ids() : ids, true);
            m_subscribers.push_back({peer, {ids.begin(), ids.end()}});
        });
    }

    void changed(const std::string& id) {
        m_texts.erase(id);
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

const RegisteredService registered{make_service<Views>};

} // namespace
} // namespace roost::daemon
