#include "roost/agents/machine.h"

#include <fmt/format.h>

#include "roost/util/unicode.h"

namespace roost::agents {

using store::State;
using store::Status;

struct Rules {
    bool is_command = false; ///< it works until it ends, however quiet it is
};

namespace {

constexpr Time quiet_span = 2000;
constexpr std::size_t summary_width = 200;

void enter(Status& status, State state, std::string evidence, Time time) {
    if (state != status.state) {
        status.since = time;
    }
    if (state != State::waiting) {
        status.question.clear();
        status.choices.clear();
    }
    status.state = state;
    status.evidence = std::move(evidence);
}

std::string last_line(std::string_view text) {
    text = trim(text);
    return one_line(text.substr(text.rfind('\n') + 1), summary_width);
}

} // namespace

std::shared_ptr<const Rules> rules_for(const config::Settings& /*settings*/, const store::Record& record) {
    return std::make_shared<Rules>(Rules{.is_command = record.exec});
}

Status after_launch(Status status, const Rules& rules, bool /*resumed*/, bool /*prompted*/, Time time) {
    enter(status, rules.is_command ? State::working : State::starting, "its process started", time);
    status.since = time;
    status.error.clear();
    status.exit.reset();
    status.reports = status.lost = false;
    status.closing.reset();
    status.memory.clear();
    return status;
}

Status after_event(Status status, const Rules& /*rules*/, const store::Event& event) {
    const auto state = store::state_named(event.name);
    if (!store::is_live(status.state) || !state || *state == State::starting || !store::is_live(*state)) {
        return status;
    }
    if (*state == State::idle && (status.state != State::idle || !status.reports || !event.text.empty())) {
        ++status.turns;
        status.answer = event.text;
    }
    enter(status, *state, "it reported " + event.name, event.time);
    if (*state == State::waiting) {
        status.question = event.text;
    } else if (!event.text.empty() || *state == State::working || !status.reports) {
        status.summary = one_line(event.text, summary_width);
    }
    status.reports = true;
    return status;
}

Status after_screen(Status status, const Rules& rules, const Screen& screen, Time time) {
    if (status.reports) {
        return status;
    }
    status.summary = last_line(screen.text);
    if (rules.is_command) {
        return status;
    }
    if (screen.output != 0 && time < screen.output + quiet_span) {
        enter(status, State::working, "it is printing", time);
    } else if (status.state == State::working ||
               (status.state == State::starting && time >= status.since + quiet_span)) {
        ++status.turns;
        enter(status, State::idle, "it has stopped printing", time);
    }
    return status;
}

Time next_look(const Status& status, const Rules& rules, const Screen& screen) {
    if (status.reports || rules.is_command || status.state == State::idle) {
        return 0;
    }
    return (screen.output != 0 ? screen.output : status.since) + quiet_span;
}

Status after_ending(Status status, const Ending& ending, Time time) {
    if (status.closing) {
        enter(status, *status.closing, *status.closing == State::parked ? "roost parked it" : "roost ended it", time);
    } else if (ending.cause == Ending::Cause::exited) {
        enter(status, ending.status == 0 ? State::done : State::failed,
              fmt::format("its process ended with status {}", ending.status), time);
        status.exit = ending.status;
        if (!status.reports && !ending.detail.empty()) {
            status.summary = last_line(ending.detail);
        }
    } else if (ending.cause == Ending::Cause::not_started) {
        enter(status, State::failed, "its process did not start", time);
        status.error = ending.detail;
    } else {
        status.lost = ending.cause == Ending::Cause::server_lost;
        enter(status, State::stopped, status.lost ? "its tmux server ended" : "its pane was closed", time);
    }
    status.closing.reset();
    return status;
}

} // namespace roost::agents
