// Landing and removing. Each shows its plan first, and then acts on exactly the agents in that plan.

#include <fmt/format.h>

#include "roost/ui/operations.h"
#include "roost/util/json.h"

namespace roost::ui {
namespace {

Json rows_of(const Outcome& outcome) {
    const Json rows = parse_json(outcome.out, "the plan");
    return rows.is_array() ? rows : Json::array({rows});
}

Strings ids_of(const Json& rows) {
    Strings ids;
    for (const Json& row : rows) {
        ids.push_back(string_at(row, "id"));
    }
    return ids;
}

std::string on_host(const std::string& host) {
    return host.empty() ? "" : " on " + host;
}

} // namespace

void Operations::carry_out(const std::string& doing, const std::string& host, const Strings& words) {
    m_removal_host = host;
    perform({.doing = doing, .args = verb_on(host, words), .launches = true, .then = [this](const Outcome& outcome) {
                 const Json rows = rows_of(outcome);
                 const auto kept_something = [](const Json& row) { return string_at(row, "worktree") == "kept"; };
                 if (rows.empty()) {
                     report("Nothing was removed: things changed after the plan was made.", ink::yellow);
                 } else if (std::ranges::any_of(rows, kept_something)) {
                     show({.title = "Done, but some things were kept", .content = removal_content(rows, true)});
                 } else {
                     report(fmt::format("✓ Done with {}; u brings it back", join(ids_of(rows), ", ")), ink::green);
                 }
             }});
}

void Operations::remove(const std::string& verb) {
    const std::string host = selected_host();
    const bool sweeping = verb == "sweep";
    const auto fill = [this, verb, host, sweeping](Dialog& dialog, const Outcome& outcome) {
        const Json rows = rows_of(outcome);
        if (rows.empty()) {
            dialog.content = notice(sweeping ? "No agent's work has landed." : "No agent has finished.", ink::plain);
            return;
        }
        Strings words{verb, "--force", "--json"};
        append(words, ids_of(rows));
        dialog.content = removal_content(rows, false);
        dialog.verb = fmt::format("{} {}", verb, count_of(rows.size(), "agent"));
        dialog.on_confirm = [this, host, words, sweeping] {
            carry_out(sweeping ? "sweeping" : "clearing", host, words);
        };
    };
    preview((sweeping ? "Sweep landed work" : "Clear finished agents") + on_host(host),
            verb_on(host, {verb, "--dry-run", "--json"}), fill);
}

void Operations::stop(const Agent& agent) {
    const auto fill = [this, agent](Dialog& dialog, const Outcome& outcome) {
        dialog.content = removal_content(rows_of(outcome), false);
        dialog.verb = "stop";
        dialog.on_confirm = [this, agent] {
            carry_out("stopping " + agent.id, agent.host, {"stop", bare_id(agent), "--force", "--json"});
        };
    };
    preview("Stop " + agent.id + "?", verb_on(agent.host, {"stop", bare_id(agent), "--dry-run", "--json"}), fill);
}

void Operations::land(const Agent& agent) {
    const auto fill = [this, agent](Dialog& dialog, const Outcome&) {
        dialog.verb = "rebase, check and land";
        dialog.on_confirm = [this, agent] {
            m_removal_host = agent.host;
            perform({.doing = "landing " + agent.id,
                     .args = verb_on(agent.host, {"land", bare_id(agent)}),
                     .launches = true,
                     .then = [this](const Outcome& outcome) { report("✓ " + outcome.out, ink::green); }});
        };
    };
    preview("Land " + agent.id + "?", verb_on(agent.host, {"land", bare_id(agent), "--dry-run"}), fill);
}

void Operations::undo() {
    perform({.doing = "undoing the last removal" + on_host(m_removal_host),
             .args = verb_on(m_removal_host, {"undo"}),
             .launches = true,
             .then = [this](const Outcome& outcome) { report("✓ " + complaint(outcome), ink::green); }});
}

} // namespace roost::ui
