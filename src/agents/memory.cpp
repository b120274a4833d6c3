#include "roost/agents/memory.h"

#include <array>

#include "roost/util/unicode.h"

namespace roost::agents {
namespace {

using store::State;
using store::Status;

const char* name_of(Fact fact) {
    constexpr std::array names{"open",      "begun",       "shown",   "loading",    "queued",     "guessed",
                               "announces", "expected",    "blank",   "background", "task_shown", "task_unseen",
                               "scheduled", "interrupted", "escaped", "typed",      "reported",   "asked",
                               "on_screen", "calm",        "known",   "unknown",    "plain"};
    static_assert(names.size() == static_cast<std::size_t>(Fact::plain) + 1);
    return names.at(static_cast<std::size_t>(fact));
}

} // namespace

std::int64_t recall(const Status& status, Fact fact) {
    const auto found = status.memory.find(name_of(fact));
    return found == status.memory.end() ? 0 : parse_integer(found->second).value_or(0);
}

void remember(Status& status, Fact fact, std::int64_t value) {
    if (value == 0) {
        status.memory.erase(name_of(fact));
    } else {
        status.memory[name_of(fact)] = std::to_string(value);
    }
}

void forget(Status& status, std::initializer_list<Fact> facts) {
    for (const Fact fact : facts) {
        remember(status, fact, 0);
    }
}

std::string last_line(std::string_view text) {
    text = trim(text);
    return one_line(text.substr(text.rfind('\n') + 1), summary_width);
}

void enter(Status& status, State state, std::string evidence, Time time) {
    if (state != status.state) {
        status.since = time;
        forget(status, {Fact::calm});
    }
    if (state != State::waiting) {
        status.question.clear();
        status.choices.clear();
        forget(status, {Fact::on_screen});
    }
    status.state = state;
    status.evidence = std::move(evidence);
}

void open_turn(Status& status) {
    if (recall(status, Fact::interrupted) != 0) {
        status.summary.clear();
    }
    remember(status, Fact::open);
    forget(status, {Fact::background, Fact::interrupted, Fact::calm});
    status.error.clear();
}

void begin_turn(Status& status) {
    open_turn(status);
    remember(status, Fact::begun);
    forget(status, {Fact::expected, Fact::blank});
}

void end_turn(Status& status, const TurnEnd& end, const std::string& evidence, Time time) {
    if (recall(status, Fact::open) != 0) {
        ++status.turns;
        status.answer = end.answer;
        status.error = one_line(end.error, 2 * summary_width);
        status.summary = end.interrupted ? "interrupted" : one_line(end.answer, summary_width);
        remember(status, Fact::interrupted, end.interrupted ? 1 : 0);
    }
    const std::int64_t queued = end.interrupted ? 0 : recall(status, Fact::queued);
    forget(status, {Fact::open, Fact::begun, Fact::shown, Fact::expected, Fact::asked, Fact::calm});
    remember(status, Fact::queued, std::max<std::int64_t>(queued - 1, 0));
    remember(status, Fact::background, end.background ? 1 : 0);
    if (queued > 0) {
        remember(status, Fact::expected, time);
        enter(status, State::working, evidence + ", and another turn is queued", time);
    } else if (end.background) {
        enter(status, State::working, "its turn ended, but a background task is running", time);
    } else {
        enter(status, State::idle, evidence, time);
    }
}

} // namespace roost::agents
