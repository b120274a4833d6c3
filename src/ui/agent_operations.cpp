// Starting an agent, talking to it and looking at its work.

#include <algorithm>

#include "roost/tmux/server.h"
#include "roost/ui/operations.h"
#include "roost/ui/places.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

std::string browser_of(const Environment& environment) {
    const auto variable = [&](const char* name) { return environment.contains(name) ? environment.at(name) : ""; };
    if (const Strings choices = split(variable("BROWSER"), ':'); !choices.empty()) {
        return choices.front();
    }
    return find_program("xdg-open", variable("PATH")) ? "xdg-open" : "";
}

} // namespace

void Operations::attach(const Agent& agent) {
    Strings args = agent.host.empty() ? verb_on("", {"attach", agent.id}) : Strings{"attach", agent.id};
    const bool on_other_server = !agent.pane.empty() && agent.socket != tmux::caller_socket();
    if (env("TMUX").empty() || on_other_server) {
        return hand_over(args);
    }
    if (!m_options.client.empty()) {
        append(args, {"--client", m_options.client});
    }
    perform({.doing = "attaching to " + agent.id,
             .args = args,
             .launches = !store::is_live(agent.state) || !agent.host.empty(),
             .then = [this](const Outcome&) { m_options.popup ? loop::stop() : void(); }});
}

void Operations::start() {
    const auto places =
        std::make_shared<std::vector<Place>>(places_to_start(m_board.agents(), m_board.list.selected(), m_options.dir));
    const auto title = [places] { return "New agent in " + show_place(places->front()); };
    const auto on_accept = [this, places](const std::string& task) {
        const Place& place = places->front();
        const auto then = [this, place, inputs = m_board.inputs](const Outcome& outcome) {
            const std::string id = (place.host.empty() ? "" : place.host + ":") + std::string(trim(outcome.out));
            report("✓ Started " + id, ink::green);
            if (m_board.inputs == inputs) { // else the cursor is in use
                m_board.list.select(id);
            }
        };
        perform({.doing = "starting " + one_line(task, 30),
                 .args = verb_on(place.host, {"new", "--dir", place.dir, "--file", "-"}),
                 .input = task,
                 .launches = true,
                 .draft = "new",
                 .then = then});
    };
    const auto on_tab = [this, places, title] {
        std::ranges::rotate(*places, places->begin() + 1);
        m_board.entry->title = title();
    };
    ask({.title = title(),
         .placeholder = "What should it do?",
         .draft = "new",
         .on_accept = on_accept,
         .on_tab = on_tab});
}

void Operations::reply(const Agent& agent) {
    const bool asked = agent.state == store::State::waiting;
    const std::string draft = "to " + agent.id;
    const auto on_accept = [this, agent, asked, draft](const std::string& text) {
        if (asked) {
            return answer(agent, text);
        }
        perform({.doing = "sending to " + agent.id,
                 .args = verb_on(agent.host, {"send", bare_id(agent), "--file", "-"}),
                 .done = "Sent to " + agent.id,
                 .input = text,
                 .launches = true,
                 .draft = draft});
    };
    ask({.title = (asked ? "Answer " : "Reply to ") + agent.id,
         .placeholder = asked ? "A number, y, n or your own words" : "Its next turn",
         .draft = draft,
         .on_accept = on_accept,
         .subjects = {agent.id}});
}

void Operations::answer(const Agent& agent, const std::string& choice) {
    // While a reply was typed, someone else may have answered and the agent may have asked something new.
    const auto current = m_board.agents().find(agent.id);
    const Act act{.doing = "answering " + agent.id,
                  .args = verb_on(agent.host, {"answer", "--", bare_id(agent), choice}),
                  .done = "Answered " + agent.id,
                  .input = choice,
                  .draft = parse_integer(choice) ? "" : "to " + agent.id};
    if (current != m_board.agents().end() && current->second.question != agent.question) {
        finish(act, {.status = 1, .err = "Its question changed while you were typing, so nothing was sent."});
    } else if (!std::ranges::contains(m_board.running,
                                      act.doing)) { // a key that repeats must not answer the next question too
        perform(act);
    }
}

void Operations::interrupt(const Agent& agent) {
    perform(
        {"interrupting " + agent.id, verb_on(agent.host, {"interrupt", bare_id(agent)}), "Interrupted " + agent.id});
}

void Operations::park(const Agent& agent) {
    perform({"parking " + agent.id, verb_on(agent.host, {"park", bare_id(agent)}), "Parked " + agent.id});
}

void Operations::park_idle() {
    perform({.doing = "parking idle agents",
             .args = verb_on(selected_host(), {"park", "--idle"}),
             .then = [this](const Outcome& outcome) { report(complaint(outcome)); }});
}

void Operations::resume(const Agent& agent) {
    perform({.doing = "resuming " + agent.id,
             .args = verb_on(agent.host, {"resume", bare_id(agent)}),
             .done = "Resumed " + agent.id,
             .launches = true});
}

void Operations::toggle_pin(const Agent& agent) {
    perform({(agent.pinned ? "unpinning " : "pinning ") + agent.id,
             verb_on(agent.host, {agent.pinned ? "unpin" : "pin", bare_id(agent)})});
}

void Operations::kill(const Agent& agent) {
    confirm(agent, "Kill " + agent.id + "?", "Its process ends. Its tree, branch and conversation stay.", "kill",
            {"killing " + agent.id, verb_on(agent.host, {"kill", bare_id(agent)}), "Killed " + agent.id});
}

void Operations::rewind(const Agent& agent) {
    const std::string turn = m_board.card.chosen();
    if (m_board.card.tab(agent) != Tab::checkpoints || turn.empty()) {
        m_board.card.choose(Tab::checkpoints);
        m_board.zoomed = m_board.zoomed || m_board.card_box().height == 0;
        return report("Choose a checkpoint with J and K, then press R again.");
    }
    confirm(agent, formatted("Rewind {} to checkpoint {}?", agent.id, turn),
            "Its files and branch go back. What is there now is saved as a new checkpoint first.", "rewind",
            {.doing = "rewinding " + agent.id,
             .args = verb_on(agent.host, {"rewind", bare_id(agent), turn}),
             .done = formatted("Rewound {} to checkpoint {}", agent.id, turn),
             .launches = true});
}

void Operations::open_request(const Agent& agent) {
    const std::string chosen = m_board.card.tab(agent) == Tab::requests ? m_board.card.chosen() : "";
    const std::string url = chosen.empty() ? agent.insights.requests.front().url : chosen;
    if (!url.starts_with("https://") && !url.starts_with("http://")) {
        return report("The request has no web address.", ink::red);
    }
    m_runner.with_environment([this, url](const Environment& environment) {
        const std::string browser = browser_of(environment);
        if (!browser.empty()) {
            spawn_detached({.argv = {"/bin/sh", "-c", browser + " \"$1\"", "sh", url}, .environment = environment});
        }
        report((browser.empty() ? "Set BROWSER to open " : "Opening ") + url);
        m_on_change();
    });
}

void Operations::open_diff(const Agent& agent) {
    hand_over(verb_on(agent.host, {"diff", bare_id(agent)}), 1s);
}

} // namespace roost::ui
