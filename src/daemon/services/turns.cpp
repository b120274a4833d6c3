// Tells the state machine what roost types at an agent, and follows the conversation of one that cannot report it.

#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

class Turns : public Service {
public:
    explicit Turns(Context& context) : m_context(context) {
        context.listener.handle("typing", [this](const Json& request, const PeerPtr& peer) {
            Agent& agent = m_context.roster.get(request.at("id"));
            m_context.roster.read_events(agent);
            const agents::Rules& rules = m_context.roster.rules(agent);
            m_context.roster.set_status(agent, agents::after_typing(agent.status, rules, request.at("typing"), now()),
                                        "typing");
            m_context.tracker.server_of(agent).stir(agent.record.id);
            peer->reply();
        });
        context.roster.on_status([this](Agent& agent, const store::Status& before) {
            const bool turn_ended = agent.status.turns > before.turns;
            const bool process_ended = store::is_live(before.state) && !store::is_live(agent.status.state);
            if ((turn_ended || process_ended) && m_context.roster.rules(agent).adapter.transcript == "gemini") {
                m_context.jobs.add(
                    {.lane = "conversation " + agent.record.id, .args = {"find-conversation", agent.record.id}});
            }
        });
    }

private:
    Context& m_context;
};

const RegisteredService registered{make_service<Turns>};

} // namespace
} // namespace roost::daemon
