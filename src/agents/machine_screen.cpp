// The half of the state machine that takes looks at the pane.

#include "roost/agents/machine.h"
#include "roost/agents/memory.h"
#include "roost/agents/question.h"
#include "roost/util/format.h"

namespace roost::agents {
namespace {

using store::State;
using store::Status;

constexpr Time quiet_span = 2000;    // without output, a program with no other evidence is idle
constexpr Time redraw_span = 500;    // a screen has caught up with what happened
constexpr Time hook_span = 2000;     // a hook that was going to come has come
constexpr Time pickup_span = 4000;   // a turn that was given has begun
constexpr Time loading_span = 60000; // it has loaded a conversation, whatever its screen shows
constexpr Time startup_span = 10000; // a known program has drawn its input box

bool knows(const Status& status, Fact fact) {
    return recall(status, fact) != 0;
}

bool goes_by_patterns(const Status& status, const Rules& rules) {
    return rules.reads_screen() && !knows(status, Fact::plain);
}

/// When a turn that was queued and never began is taken as having joined the one before; zero if there is none.
Time queue_deadline(const Status& status) {
    return knows(status, Fact::expected) && !knows(status, Fact::open) ? recall(status, Fact::expected) + pickup_span
                                                                       : 0;
}

Time quiet_deadline(const Status& status, const Screen& screen) {
    const Time last = std::max(screen.output, recall(status, Fact::expected));
    return (last != 0 ? last : status.since) + quiet_span;
}

void follow_output(Status& status, const Screen& screen, Time time) {
    status.summary = last_line(screen.text);
    if (screen.output != 0 && time < screen.output + quiet_span) {
        begin_turn(status);
        enter(status, State::working, "it is printing", time);
    } else if (status.state != State::idle && time >= quiet_deadline(status, screen)) {
        forget(status, {Fact::queued});
        end_turn(status, {.answer = std::string(trim(screen.text))}, "it has stopped printing", time);
        status.summary = last_line(screen.text);
    }
}

/// When a working agent's screen, showing no work, is to be believed.
Time calm_deadline(const Status& status, const Rules& rules, const Screen& screen) {
    const Time calm = std::max(recall(status, Fact::calm), screen.output);
    if (!knows(status, Fact::open)) {
        return calm + (knows(status, Fact::expected) || status.reports ? hook_span : redraw_span);
    }
    if (!knows(status, Fact::begun) && !knows(status, Fact::escaped)) {
        return calm + (knows(status, Fact::blank) ? startup_span : pickup_span);
    }
    const std::string page = page_of(screen);
    if (!status.reports || rules.interrupted.matches(page)) {
        return calm + redraw_span;
    }
    // On a busy machine a hook can be seconds ahead of the screen.
    const bool caught_up = knows(status, Fact::shown) || knows(status, Fact::escaped) || rules.error.matches(page);
    return calm + (caught_up ? hook_span : startup_span);
}

void see_question(Status& status, const Rules& rules, const std::string& page, Time time) {
    Question question = read_question(rules, page);
    // A dialog's rows go a moment before its title does.
    if (question.choices.empty() && !status.choices.empty()) {
        return;
    }
    enter(status, State::waiting, "its screen shows a question", time);
    status.question = std::move(question.text);
    status.choices = std::move(question.choices);
    remember(status, Fact::on_screen);
    remember(status, Fact::shown, recall(status, Fact::begun));
    forget(status, {Fact::asked});
}

void see_work(Status& status, Time time) {
    // The screen lags behind a hook that has just ended the turn.
    if (time < recall(status, Fact::reported) + hook_span) {
        return;
    }
    if (!status.reports || knows(status, Fact::open)) {
        begin_turn(status);
        remember(status, Fact::shown);
    }
    forget(status, {Fact::calm});
    if (status.state != State::working) {
        enter(status, State::working, "its screen shows it at work", time);
    }
}

void end_turn_by_screen(Status& status, const Rules& rules, const std::string& page, bool background, Time time) {
    if (rules.adapter.hooks && !status.reports && knows(status, Fact::begun)) {
        status.caveat = formatted("{} sends no events, so only its screen is read (roost is tested with {})",
                                  rules.adapter.name, rules.adapter.version);
    }
    TurnEnd end{.interrupted = rules.interrupted.matches(page), .background = background};
    end.error = end.interrupted ? "" : rules.error.find(page);
    // Hooks report every turn that ends well.
    const bool unreported = status.reports && knows(status, Fact::begun);
    end.interrupted = end.error.empty() && (end.interrupted || unreported || knows(status, Fact::escaped));
    forget(status, {Fact::queued, Fact::escaped});
    end_turn(status, end, "its screen shows it at rest", time);
}

void see_rest(Status& status, const Rules& rules, const Screen& screen, bool background, Time time) {
    if (status.state != State::working) {
        const bool busy = knows(status, Fact::open) || background;
        if (status.state == State::starting || knows(status, Fact::on_screen) ||
            (busy && status.state == State::idle)) {
            remember(status, Fact::background, background && !knows(status, Fact::open) ? 1 : 0);
            enter(status, busy ? State::working : State::idle,
                  knows(status, Fact::open) ? "it has a turn to take"
                  : background              ? "a background task is running"
                                            : "its screen shows its input box",
                  time);
        }
        if (status.state != State::working) {
            return;
        }
    }
    if ((background || knows(status, Fact::task_unseen)) && turn_is_over(status)) {
        forget(status, {Fact::calm});
    } else if (!knows(status, Fact::calm)) {
        remember(status, Fact::calm, time);
    } else if (time >= calm_deadline(status, rules, screen)) {
        end_turn_by_screen(status, rules, page_of(screen), background, time);
    }
}

void see_unknown(Status& status, const Rules& rules, const Screen& screen, Time time) {
    forget(status, {Fact::calm});
    if (knows(status, Fact::asked) && time >= recall(status, Fact::asked) + hook_span) {
        enter(status, State::waiting, "it reported waiting", time);
        status.question = status.summary;
        remember(status, Fact::on_screen);
        forget(status, {Fact::asked});
    }
    if (knows(status, Fact::known) || knows(status, Fact::plain) || (trim(screen.text).empty() && !status.reports)) {
        return;
    }
    if (!knows(status, Fact::unknown)) {
        remember(status, Fact::unknown, time);
    } else if (time >= recall(status, Fact::unknown) + startup_span) {
        remember(status, Fact::plain);
        status.caveat = formatted("the screen of {} is not as expected, so only its {} read (roost is tested with {})",
                                  rules.adapter.name, status.reports ? "events are" : "output activity is",
                                  rules.adapter.version.empty() ? "its `screen` patterns" : rules.adapter.version);
    }
}

/// Some programs take input before they have loaded the conversation, and would give it to an empty one.
bool still_loading(Status& status, const Rules& rules, const std::string& page, Time time) {
    if (!rules.awaits_history || knows(status, Fact::known)) {
        return false;
    }
    const Time since = knows(status, Fact::loading) ? recall(status, Fact::loading) : time;
    const bool loading = !rules.loaded.matches(page) && time < since + loading_span;
    remember(status, Fact::loading, loading ? since : 0);
    forget(status, {Fact::unknown});
    return loading;
}

void follow_patterns(Status& status, const Rules& rules, const Screen& screen, Time time) {
    const std::string page = page_of(screen);
    const Reading reading = read_page(rules, page);
    if ((reading.input || (knows(status, Fact::loading) && !reading.question)) &&
        still_loading(status, rules, page, time)) {
        return;
    }
    const bool at_rest = reading.input || (!rules.input && rules.working);
    if (at_rest) {
        status.caveat = knows(status, Fact::plain) ? "" : status.caveat;
        remember(status, Fact::known);
        forget(status, {Fact::unknown, Fact::plain});
    }
    remember(status, Fact::task_shown, reading.background ? 1 : 0);
    if (reading.background) {
        forget(status, {Fact::task_unseen});
    }
    if (!at_rest && rules.restarts.matches(page)) {
        // Its input box will show for a while before the turn begins anew.
        forget(status, {Fact::begun, Fact::shown});
    }
    if (reading.question) {
        see_question(status, rules, page, time);
    } else if (reading.working && (at_rest || knows(status, Fact::begun) || !knows(status, Fact::known))) {
        // Without the input box, a title that tells of work may be left from before the program restarted.
        see_work(status, time);
    } else if (at_rest) {
        see_rest(status, rules, screen, reading.background, time);
    } else {
        if (knows(status, Fact::on_screen) && !(knows(status, Fact::known) && knows(status, Fact::begun))) {
            enter(status, State::working, "its question has gone", time);
        }
        remember(status, Fact::plain, !rules.input || knows(status, Fact::plain) ? 1 : 0);
        see_unknown(status, rules, screen, time);
    }
    if (at_rest && knows(status, Fact::asked) && time >= recall(status, Fact::asked) + hook_span) {
        forget(status, {Fact::asked});
    }
}

} // namespace

Status after_screen(Status status, const Rules& rules, const Screen& screen, Time time) {
    if (rules.is_command && !status.reports) {
        status.summary = last_line(screen.text);
        return status;
    }
    if (rules.reads_screen()) {
        follow_patterns(status, rules, screen, time);
    }
    if (goes_by_patterns(status, rules) || knows(status, Fact::on_screen)) {
        return status;
    }
    if (!status.reports) {
        follow_output(status, screen, time);
    } else if (const Time deadline = queue_deadline(status); deadline != 0 && time >= deadline) {
        forget(status, {Fact::queued});
        end_turn(status, {}, "it reported idle", time);
    }
    return status;
}

Time next_look(const Status& status, const Rules& rules, const Screen& screen) {
    if (!goes_by_patterns(status, rules)) {
        const bool by_output = !status.reports && !rules.is_command && status.state != State::idle;
        return by_output && !knows(status, Fact::on_screen) ? quiet_deadline(status, screen) : queue_deadline(status);
    }
    if (knows(status, Fact::loading) && status.state != State::waiting) {
        return recall(status, Fact::loading) + loading_span;
    }
    if (knows(status, Fact::asked)) {
        return recall(status, Fact::asked) + hook_span;
    }
    if (knows(status, Fact::unknown) && status.state != State::waiting) {
        return recall(status, Fact::unknown) + startup_span;
    }
    return knows(status, Fact::calm) ? calm_deadline(status, rules, screen) : 0;
}

} // namespace roost::agents
