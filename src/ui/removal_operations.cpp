// Landing and removing. Each shows its plan first, and then acts on exactly the agents in that plan.

#include <algorithm>

#include "roost/ui/operations.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::ui {
namespace {

Json rows_of(const Outcome& outcome) {
    return parse_json(outcome.out, "the list of agents");
}

bool removes_anything(const Json& row) {
    return std::ranges::contains(
        Strings{string_at(row, "worktree"), string_at(row, "branch"), string_at(row, "record")}, "removed");
}

/// Of the rows that remove something.
Strings ids_of(const Json& rows, const std::string& prefix = {}) {
    Strings ids;
    for (const Json& row : rows) {
        if (removes_anything(row)) {
            ids.push_back(prefix + string_at(row, "id"));
        }
    }
    return ids;
}

std::string on_host(const std::string& host) {
    return host.empty() ? "" : " on " + host;
}

} // namespace

void Operations::carry_out(const std::string& doing, const std::string& host, const Strings& words) {
    const auto then = [this, doing](const Outcome& outcome) {
        const Json rows = rows_of(outcome);
        const Strings removed = ids_of(rows);
        const auto tree_stays = [](const Json& row) { return string_at(row, "worktree") == "kept"; };
        if (!outcome.ok() || std::ranges::any_of(rows, tree_stays)) {
            announce("After " + doing, removal_content(rows, true), ink::yellow);
        } else if (removed.empty()) {
            report("✓ There was nothing to remove", ink::green);
        } else {
            const bool stays_listed = rows.size() == 1 && string_at(rows[0], "record") == "kept";
            report(formatted("✓ Removed {}{}; u undoes it", stays_listed ? "the tree of " : "",
                             removed.size() == 1 ? removed[0] : count_of(removed.size(), "agent")),
                   ink::green);
        }
    };
    m_removal_host = host;
    perform({.doing = doing, .args = verb_on(host, words), .launches = true, .answers_in_json = true, .then = then});
}

void Operations::remove(const std::string& verb) {
    const std::string host = selected_host();
    const bool sweeping = verb == "sweep";
    const auto fill = [this, verb, host, sweeping](Dialog& dialog, const Outcome& outcome) {
        const Json rows = rows_of(outcome);
        const Strings ids = ids_of(rows);
        dialog.content =
            rows.empty() ? notice(formatted("Nothing to {}.", verb), ink::plain) : removal_content(rows, false);
        if (ids.empty()) {
            return;
        }
        Strings words{verb, "--force", "--json", "--"};
        append(words, ids);
        dialog.subjects = ids_of(rows, host.empty() ? "" : host + ":");
        dialog.verb = formatted("{} {}", verb, count_of(ids.size(), "agent"));
        dialog.on_confirm = [this, host, words, sweeping] {
            carry_out(sweeping ? "sweeping" : "clearing", host, words);
        };
    };
    preview((sweeping ? "Sweep landed work" : "Clear finished agents") + on_host(host),
            verb_on(host, {verb, "--dry-run", "--json"}), fill);
}

void Operations::stop(const Agent& agent) {
    const auto fill = [this, agent](Dialog& dialog, const Outcome& outcome) {
        const Json rows = rows_of(outcome);
        dialog.content = rows.empty() ? notice("Its process ends.", ink::plain) : removal_content(rows, false);
        dialog.subjects = {agent.id};
        dialog.verb = "stop";
        dialog.on_confirm = [this, agent] {
            carry_out("stopping " + agent.id, agent.host, {"stop", bare_id(agent), "--force", "--json"});
        };
    };
    preview("Stop " + agent.id + "?", verb_on(agent.host, {"stop", bare_id(agent), "--dry-run", "--json"}), fill);
}

void Operations::land(const Agent& agent) {
    const auto fill = [this, agent](Dialog& dialog, const Outcome&) {
        dialog.subjects = {agent.id};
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
    perform(
        {.doing = "undoing the last removal" + on_host(m_removal_host),
         .args = verb_on(m_removal_host, {"undo"}),
         .launches = true,
         .then = [this](const Outcome& outcome) { report("✓ " + join(split(outcome.out, '\n'), ", "), ink::green); }});
}

} // namespace roost::ui
