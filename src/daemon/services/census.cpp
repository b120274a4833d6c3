#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

/// Tells each live agent's parent. Every start asks, and whole views of every record would be too slow for that.
class Census : public Service {
public:
    explicit Census(Context& context) {
        context.listener.handle("census", [&roster = context.roster](const Json&, const PeerPtr& peer) {
            Json live = Json::object();
            for (const auto& [id, agent] : roster.agents()) {
                if (store::is_live(agent.status.state)) {
                    live[id] = agent.record.parent;
                }
            }
            peer->reply({{"live", live}});
        });
    }
};

const RegisteredService census_service{make_service<Census>};

} // namespace
} // namespace roost::daemon
