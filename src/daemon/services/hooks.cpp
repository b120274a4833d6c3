// Turns changes of status into hook calls. They are queued on disk, and run by processes that outlive the daemon.

#include "roost/config/hooks.h"

#include "roost/daemon/service.h"
#include "roost/store/hook_queue.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"

namespace roost::daemon {
namespace {

using store::State;

void start_runner(const std::string& lane) {
    spawn_detached({.argv = {platform::executable(), "run-queued-hooks", lane}}, run_dir() / "daemon.log");
}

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
        loop::guarded([] { std::ranges::for_each(store::lanes_with_hook_calls(), start_runner); });
    }

private:
    Context& m_context;

    void follow(const Agent& agent, const store::Status& before) {
        for (const std::string& event : events_between(before, agent.status)) {
            loop::guarded([&] {
                if (has_hooks(agent, event)) {
                    start_runner(queue_hook_call(make_hook_call(event, agent.record, agent.status, before.since != 0)));
                }
            });
        }
    }

    /// The command that launches an agent runs the `sync-*` hooks of `session_start` itself.
    bool has_hooks(const Agent& agent, const std::string& event) const {
        const auto hooks = config::find_hooks(*m_context.settings.get(agent.record.project), event);
        return event == "session_start" ? !std::ranges::all_of(hooks, config::is_sync_hook) : !hooks.empty();
    }
};

const RegisteredService hooks_service{make_service<Hooks>};

} // namespace
} // namespace roost::daemon
