#include "roost/fleet/parking.h"

#include "roost/agents/conversation.h"
#include "roost/agents/memory.h"
#include "roost/fleet/keyboard.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"

namespace roost::fleet {
namespace {

using store::State;

/// Why parking an idle agent would lose something; empty if it would not.
std::string reason_to_stay(const std::string& id, const agents::ProcessTable& processes) {
    const store::Status status = store::load_status(id);
    const Keyboard keyboard(id);
    if (!agents::conversation_is_known(keyboard.rules().adapter, store::load_record(id), status)) {
        return "roost does not know which conversation it holds";
    }
    if (recall(status, agents::Fact::scheduled) != 0) {
        return "it has scheduled work for later";
    }
    if (const std::string name = processes.footprint(status.place.pid).background; !name.empty()) {
        return formatted("it is running {} in the background", name);
    }
    const Keyboard::Look look = keyboard.look();
    if (look.draft) {
        return "someone has typed at it and not sent it";
    }
    // A menu or a pager may hide a draft.
    return recall(status, agents::Fact::known) != 0 && keyboard.rules().input && !look.reading.input
               ? "it is not showing its input box"
               : "";
}

bool try_to_park(const store::AgentView& agent, const agents::ProcessTable& processes, const std::string& why) {
    try {
        if (store::load_record(agent.id).pinned || park_safely(agent.id, processes, true).state != State::parked) {
            return false;
        }
        store::append_event(agent.id, {.name = "auto_park", .source = "roost", .text = why});
        return true;
    } catch (const Error&) {
        // It is asked again later.
        return false;
    }
}

} // namespace

store::AgentView park_safely(const std::string& id, const agents::ProcessTable& processes, bool unless_watched) {
    const store::Record record = store::load_record(id);
    if (store::is_finished(store::load_status(id).state)) {
        return ipc::get_agent(id);
    }
    const auto lock = FileLock::try_lock(keyboard_lock(id));
    std::string reason;
    if (!agents::can_resume(config::load_settings(record.project), record)) {
        reason = record.exec ? "a command cannot be resumed"
                             : formatted("the agent {} has no `resume` command", record.agent);
    } else if (!lock) {
        reason = "it is being sent a turn";
    } else if (const store::Status status = store::load_status(id); status.state == State::idle && !status.closing) {
        reason = reason_to_stay(id, processes);
    }
    if (!reason.empty()) {
        throw Error(formatted("cannot park {}: {}", id, reason),
                    formatted("Parking would lose that. To end it anyway, run `roost kill {}`.", id), Exit::blocked);
    }
    return ipc::close(id, {.as = State::parked, .only_if_idle = true, .unless_watched = unless_watched});
}

void park_automatically(const Strings& due) {
    const std::int64_t budget = config::load_settings().park_memory.bytes;
    std::vector<store::AgentView> agents = ipc::list_live_agents();
    std::erase_if(agents, [](const auto& agent) { return !agent.host.empty(); });
    std::ranges::stable_sort(agents, {}, &store::AgentView::since);
    const agents::ProcessTable processes(platform::all_processes());
    std::map<std::string, std::int64_t> sizes;
    std::int64_t total = 0;
    for (const store::AgentView& agent : agents) {
        total += sizes[agent.id] = processes.footprint(store::load_status(agent.id).place.pid).resident_bytes;
    }
    std::erase_if(agents, [](const auto& agent) {
        return agent.state != State::idle || agent.pinned || agent.watched || !agent.managed;
    });
    // Those that are due go anyway, and may make room enough.
    std::ranges::stable_partition(agents, [&](const auto& agent) { return std::ranges::contains(due, agent.id); });
    for (const store::AgentView& agent : agents) {
        const bool is_due = std::ranges::contains(due, agent.id);
        const std::string why = is_due ? formatted("idle for {}", format_age(now() - agent.since))
                                       : formatted("agents use {}, over park_memory", format_size(total));
        // It may have had a turn while those before it were closing.
        if ((is_due || (budget > 0 && total > budget)) && store::load_status(agent.id).since == agent.since &&
            try_to_park(agent, processes, why)) {
            total -= sizes[agent.id];
        }
    }
}

} // namespace roost::fleet
