// Turns changes of status into hook calls. One agent's calls run in order, and few agents' run at once.

#include "roost/config/hooks.h"

#include "roost/daemon/service.h"
#include "roost/store/hook_call.h"

namespace roost::daemon {
namespace {

using store::State;

constexpr std::size_t most_running = 8;

/// The events that a change of status amounts to, in the order in which they happened.
Strings events_between(const store::Status& before, const store::Status& after) {
    const bool entered = after.state != before.state;
    Strings events;
    if (is_live(after.state) && !is_live(before.state)) {
        events.emplace_back("session_start");
    }
    if (after.turns > before.turns) {
        events.emplace_back("turn_end");
    }
    if (after.state == State::waiting && (entered || after.question != before.question)) {
        events.emplace_back("waiting");
    }
    if (after.state == State::parked && entered) {
        events.emplace_back("parked");
    }
    if (is_finished(after.state) && !is_finished(before.state)) {
        events.emplace_back("session_end");
    }
    return events;
}

class Hooks : public Service {
public:
    explicit Hooks(Context& context) : m_context(context) {
        context.roster.on_status([this](Agent& agent, const store::Status& before) { follow(agent, before); });
    }

private:
    Context& m_context;
    std::map<std::string, std::deque<store::HookCall>> m_calls; ///< by agent; the first may be running
    std::deque<std::string> m_ready;                            ///< agents whose first call waits for its turn
    std::size_t m_running = 0;

    void follow(const Agent& agent, const store::Status& before) {
        for (const std::string& event : events_between(before, agent.status)) {
            loop::guarded([&] {
                if (has_hooks(agent, event)) {
                    add(make_hook_call(event, agent.record, agent.status, before.since != 0));
                }
            });
        }
    }

    /// The command that launches an agent runs the `sync-*` hooks of `session_start` itself.
    bool has_hooks(const Agent& agent, const std::string& event) const {
        const auto hooks = config::find_hooks(*m_context.settings.get(agent.record.project), event);
        return event == "session_start" ? !std::ranges::all_of(hooks, config::is_sync_hook) : !hooks.empty();
    }

    void add(store::HookCall call) {
        std::deque<store::HookCall>& calls = m_calls[call.id];
        if (calls.empty()) {
            m_ready.push_back(call.id);
        }
        calls.push_back(std::move(call));
        advance();
    }

    void advance() {
        while (m_running < most_running && !m_ready.empty()) {
            const std::string id = m_ready.front();
            m_ready.pop_front();
            ++m_running;
            Strings args{"run-hooks", "--"};
            append(args, m_calls[id].front().arguments());
            m_context.jobs.add({.lane = "hooks " + id,
                                .args = args,
                                .timeout = 24h, // the runner keeps each hook's own limit
                                .mostly_waits = true,
                                .done = [this, id](const Outcome&) { finish(id); }});
        }
    }

    void finish(const std::string& id) {
        --m_running;
        m_calls[id].pop_front();
        if (m_calls[id].empty()) {
            m_calls.erase(id);
        } else {
            m_ready.push_back(id);
        }
        advance();
    }
};

const RegisteredService registered{make_service<Hooks>};

} // namespace
} // namespace roost::daemon
