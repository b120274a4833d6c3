#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::cli::wait_verb {

using store::State;

/// An agent that has ended will reach no other state, so waiting for it is over too.
bool is_settled(const store::AgentView& agent, const Strings& wanted) {
    const bool at_rest = agent.state != State::starting && agent.state != State::working;
    return wanted.empty()
               ? at_rest
               : std::ranges::contains(wanted, store::name_of(agent.state)) || store::is_finished(agent.state);
}

void show(const std::vector<store::AgentView>& agents, bool json) {
    if (json) {
        return print_json(agents);
    }
    for (const store::AgentView& agent : agents) {
        print_line(formatted("{} {}", agent.id, store::name_of(agent.state)));
    }
}

Exit run(const Arguments& arguments) {
    Strings ids;
    std::ranges::transform(arguments.values("ID"), std::back_inserter(ids), fleet::resolve_id);
    const Strings wanted = arguments.has("--for") ? Strings{arguments.value("--for")} : Strings{};
    const auto reached = [&](const store::AgentView& agent) {
        return wanted.empty() || std::ranges::contains(wanted, store::name_of(agent.state));
    };
    std::map<std::string, store::AgentView> settled;
    Strings pending;
    const auto done = [&](const std::vector<store::AgentView>& agents) {
        pending.clear();
        for (const store::AgentView& agent : agents) {
            if (is_settled(agent, wanted)) {
                settled.insert_or_assign(agent.id, agent);
            } else if (!settled.contains(agent.id)) {
                pending.push_back(formatted("{} is still {}", agent.id, store::name_of(agent.state)));
            }
        }
        terminal_console().progress(join(pending, ", "));
        return pending.empty() || (arguments.has("--any") &&
                                   std::ranges::any_of(settled, [&](const auto& one) { return reached(one.second); }));
    };
    const bool in_time = ipc::wait_until(ids, done, arguments.duration("--timeout"));
    terminal_console().progress("");
    std::vector<store::AgentView> agents;
    for (const std::string& id : ids) {
        if (auto entry = settled.extract(id)) {
            agents.push_back(std::move(entry.mapped()));
        }
    }
    show(agents, arguments.has("--json"));
    if (!in_time) {
        throw Error(join(pending, ", "), "Run it again to go on waiting.", Exit::timed_out);
    }
    if (arguments.has("--any") ? std::ranges::none_of(agents, reached) : !std::ranges::all_of(agents, reached)) {
        const std::string& id = std::ranges::find_if_not(agents, reached)->id;
        throw Error(formatted("{} ended without being {}", id, wanted[0]),
                    formatted("See why with `roost status {}`.", id));
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Block until agents stop working",
            .details = "An agent has settled once it is waiting, idle, parked or ended. Prints each that has, with its "
                       "state. Exits 3 at the time limit, and 1 if an agent ends without reaching the state of --for.",
            .parameters = {{"ID...", "The agents"},
                           {"--any", "Return when the first has settled"},
                           {"--for STATE",
                            "Wait for this state instead",
                            {"starting", "working", "waiting", "idle", "parked", "done", "failed", "stopped"}},
                           {"--timeout TIME", "Give up after this long: 90, 5m"},
                           {"--json", json_help}},
            .example = "roost wait api docs tests --any --timeout 30m",
            .run = run};
}

const RegisteredVerb registered({"wait", Topic::talk, describe});

} // namespace roost::cli::wait_verb
