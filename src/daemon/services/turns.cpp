// Tells the state machine what roost types at an agent, and follows the conversation of one that cannot report it.

#include "roost/agents/memory.h"
#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

class Turns : public Service {
public:
    explicit Turns(Context& context) : m_context(context) {
        context.listener.handle("typing", [this](const Json& request, const PeerPtr& peer) {
            take_typing(m_context.roster.get(request.at("id")), request);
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

    /// The request comes again if a daemon died before it replied.
    void take_typing(Agent& agent, const Json& request) {
        m_context.roster.read_events(agent);
        store::Status status = agent.status;
        if (const Time stamp = request.at("stamp"); recall(status, agents::Fact::typed) != stamp) {
            remember(status, agents::Fact::typed, stamp);
            const agents::Rules& rules = m_context.roster.rules(agent);
            status = agents::after_typing(std::move(status), rules, request.at("typing"), now());
            for (std::size_t left = request.at("lines"); left > 1; --left) {
                status = agents::after_typing(std::move(status), rules, agents::Typing::line, now());
            }
        }
        m_context.roster.set_status(agent, std::move(status), "typing");
        m_context.tracker.server_of(agent).stir(agent.record.id);
    }
};

const RegisteredService turns_service{make_service<Turns>};

} // namespace
} // namespace roost::daemon
