// The small ops that tell the daemon something has changed, and the one that describes it.

#include <unistd.h>

#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

class Upkeep : public Service {
public:
    explicit Upkeep(Context& context) : m_context(context) {
        Listener& listener = context.listener;
        listener.handle("wake", [this](const Json& request, const PeerPtr& peer) {
            peer->reply();
            wake(m_context.roster.get(request.at("id")));
        });
        listener.handle("reload", [this](const Json& request, const PeerPtr& peer) {
            m_context.settings.expire();
            for (const Json& id : request.at("ids")) {
                m_context.roster.reload(id);
            }
            peer->reply();
        });
        listener.handle("refresh", [this](const Json& /*request*/, const PeerPtr& peer) {
            m_context.tracker.sync_all([peer] { peer->reply(); }, 10s);
        });
        listener.handle("about", [this](const Json& /*request*/, const PeerPtr& peer) {
            m_context.settings.expire();
            m_context.tracker.sync_all([this, peer] { describe(peer, now() + 4000); });
        });
    }

private:
    Context& m_context;

    void wake(Agent& agent) {
        if (!store::is_live(agent.status.state)) {
            return;
        }
        m_context.roster.read_events(agent);
        ServerTracker& server = m_context.tracker.server_of(agent);
        server.stir(agent.record.id);
        if (!agent.launching && !process_runs(agent.status.place)) {
            server.sync();
        }
    }

    /// Waits for a change of carrier to finish, so that the answer still holds a moment later.
    void describe(const PeerPtr& peer, Time deadline) {
        Json servers = Json::array();
        for (const auto& [socket, server] : m_context.tracker.servers()) {
            const tmux::Link& link = server->link();
            if (!link.settled() && now() < deadline) {
                const auto timer = std::make_shared<loop::Timer>();
                return timer->start(5ms, [this, timer, peer, deadline] { describe(peer, deadline); });
            }
            if (server->listing().server_pid != 0 || !server->problem().empty()) {
                servers.push_back({{"socket", socket},
                                   {"carrier", link.carrier()},
                                   {"reason", server->problem().empty() ? link.reason() : server->problem()}});
            }
        }
        peer->reply({{"pid", getpid()}, {"servers", servers}});
    }
};

const RegisteredService upkeep_service{make_service<Upkeep>};

} // namespace
} // namespace roost::daemon
