#include "roost/fleet/lifecycle.h"

#include "roost/agents/conversation.h"
#include "roost/fleet/hooks.h"
#include "roost/fleet/limits.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/parking.h"
#include "roost/fleet/start.h"
#include "roost/fleet/turns.h"
#include "roost/ipc/client.h"
#include "roost/tmux/server.h"
#include "roost/util/format.h"

namespace roost::fleet {
namespace {

using store::State;

void require_resumable(const config::Settings& settings, const store::Record& record) {
    if (!agents::can_resume(settings, record)) {
        const std::string why =
            record.exec ? "it is a command" : formatted("the agent {} has no `resume` command", record.agent);
        throw Error(formatted("{} cannot be resumed: {}", record.id, why), "Start another with `roost new`.");
    }
}

} // namespace

store::AgentView launch(const config::Settings& settings, const store::Record& record, const agents::Opening& opening,
                        Console& console) {
    const bool resumed = opening.kind == agents::Opening::Kind::resume;
    before_launch(settings, record, resumed, console);
    agents::Invocation invocation = agents::prepare_invocation(settings, record, opening);
    for (const std::string& notice : invocation.notices) {
        console.warn(notice);
    }
    // The daemon may hold an older environment, but the agent's own variables are always those of now.
    invocation.environment.merge(agents::agent_environment(record, {}));
    store::AgentView view = ipc::launch({.id = record.id,
                                         .argv = invocation.argv,
                                         .environment = agents::agent_environment(record, current_environment()),
                                         .conversation = invocation.conversation,
                                         .resumed = resumed,
                                         .prompted = !opening.prompt.empty() && invocation.unsent_prompt.empty(),
                                         .additions = invocation.environment});
    if (invocation.unsent_prompt.empty()) {
        return view;
    }
    send(record.id, invocation.unsent_prompt, console);
    return ipc::get_agent(record.id);
}

store::AgentView resume(const std::string& id, const std::string& text, Console& console) {
    const store::AgentView before = ipc::get_agent(id);
    if (!store::is_live(before.state)) {
        store::Record record = store::load_record(id);
        const config::Settings settings = settings_for(record.project, console);
        const store::Status status = store::load_status(id);
        // An adopted tree has no conversation yet.
        const bool first_launch = status.place.run.empty() && !record.exec;
        if (!first_launch) {
            require_resumable(settings, record);
        }
        const Seat seat(settings, id, record.parent);
        agents::check_launchable(settings, record);
        tmux::require_tmux();
        restore_tree(record, console);
        launch(settings, record,
               first_launch ? agents::Opening{.conversation = random_uuid()} : agents::resumed_opening(status),
               console);
    }
    if (!text.empty()) {
        send(id, text, console);
    }
    return ipc::get_agent(id);
}

Strings resume_lost(Console& console) {
    Strings resumed;
    Strings failed;
    for (const store::AgentView& agent : ipc::list_agents()) {
        if (!agent.host.empty() || agent.state != State::stopped || !store::load_status(agent.id).lost) {
            continue;
        }
        try {
            console.progress("resuming " + agent.id);
            if (agents::can_resume(config::load_settings(agent.project), store::load_record(agent.id))) {
                resumed.push_back(resume(agent.id, "", console).id);
            } else {
                console.note(formatted("left {}: it cannot resume", agent.id));
            }
        } catch (const Error& error) {
            console.warn(error.what());
            failed.push_back(agent.id);
        }
    }
    if (!failed.empty()) {
        throw Error(formatted("resumed {}, but not {}", count_of(resumed.size(), "agent"), join(failed, ", ")));
    }
    return resumed;
}

store::AgentView park(const std::string& id) {
    store::AgentView view = park_safely(id, agents::ProcessTable(platform::all_processes()), false);
    if (view.state != State::parked) {
        throw Error(formatted("{} has ended ({}), so there is nothing to park", id, store::name_of(view.state)),
                    formatted("Bring it back with `roost resume {}`.", id));
    }
    return view;
}

Strings park_idle(Console& console) {
    Strings ids;
    for (const store::AgentView& agent : ipc::list_live_agents()) {
        if (agent.host.empty() && agent.state == State::idle && !agent.pinned) {
            ids.push_back(agent.id);
        }
    }
    constexpr std::size_t at_once = 64;
    const agents::ProcessTable processes(platform::all_processes());
    Strings problems(ids.size());
    parallel_for(
        ids.size(),
        [&](std::size_t index) {
            try {
                park_safely(ids[index], processes, true);
            } catch (const Error& error) {
                problems[index] = error.what();
            }
        },
        at_once);
    Strings parked;
    for (std::size_t index = 0; index < ids.size(); ++index) {
        problems[index].empty() ? parked.push_back(ids[index]) : console.note(problems[index]);
    }
    return parked;
}

store::AgentView kill(const std::string& id) {
    return ipc::close(id);
}

void set_pinned(const std::string& id, bool pinned) {
    store::update_record(id, [&](store::Record& record) { record.pinned = pinned; });
    ipc::reload({id});
}

} // namespace roost::fleet
