#include "roost/agents/machine.h"

#include <mutex>

#include "roost/agents/memory.h"
#include "roost/agents/origin.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::agents {

using store::State;
using store::Status;

namespace {

bool flag_at(const store::Event& event, const char* name) {
    return member(event.data, name) == true;
}

void expect_turn(Status& status, Time time) {
    open_turn(status);
    remember(status, Fact::expected, time);
    forget(status, {Fact::begun, Fact::shown});
}

/// A turn behind another is counted as queued, so that the end of the earlier one is not taken for its own.
void take_typed_turn(Status& status, Typing typing, Time time) {
    const bool open = recall(status, Fact::open) != 0;
    const bool behind = status.state == State::working && (open || recall(status, Fact::expected) != 0);
    remember(status, Fact::queued, recall(status, Fact::queued) + (behind ? 1 : 0));
    const bool guessed = typing == Typing::line || !status.reports || recall(status, Fact::guessed) != 0;
    remember(status, Fact::guessed, behind && guessed ? 1 : 0);
    if (!(behind && open && status.reports)) {
        expect_turn(status, time);
        enter(status, State::working, "it was sent a turn", time);
    }
}

void follow_conversation(Status& status, const store::Event& event) {
    const std::string conversation = string_at(event.data, "conversation");
    if (!conversation.empty() && conversation != status.conversation) {
        status.conversation = conversation;
        status.transcript.clear();
    }
    // A program resumed elsewhere may start by naming a file that it will never write.
    const std::string transcript = string_at(event.data, "transcript");
    if (!transcript.empty() && (status.transcript.empty() || !flag_at(event, "resumed"))) {
        status.transcript = transcript;
    }
    if (flag_at(event, "cleared")) {
        remember(status, Fact::blank);
    }
}

/// An answer that came after the screen had shown its turn's end.
void take_late_answer(Status& status, const store::Event& event) {
    if (!event.text.empty()) {
        status.answer = event.text;
        status.summary = one_line(event.text, summary_width);
        forget(status, {Fact::blank, Fact::interrupted});
    }
    if (const std::string error = string_at(event.data, "error"); !error.empty()) {
        status.error = one_line(error, 2 * summary_width);
    }
}

void take_working(Status& status, const store::Event& event) {
    begin_turn(status);
    remember(status, Fact::announces);
    forget(status, {Fact::asked});
    if (!event.text.empty() || event.source != "hook" || status.state == State::idle) {
        status.summary = one_line(event.text, summary_width);
    }
    // Tools run in parallel: one that starts or ends does not answer a question that is still showing.
    if (recall(status, Fact::on_screen) == 0) {
        enter(status, State::working, "it reported working", event.time);
    }
}

void take_waiting(Status& status, const store::Event& event) {
    if (event.source == "hook" && recall(status, Fact::known) != 0) {
        // The screen will tell the choices too, or that another hook has answered.
        remember(status, Fact::asked, status.state == State::waiting ? 0 : event.time);
        status.summary = one_line(event.text, summary_width);
        return;
    }
    if (status.state != State::starting) {
        begin_turn(status);
    }
    enter(status, State::waiting, "it reported waiting", event.time);
    status.question = event.text;
}

void take_idle(Status& status, const store::Event& event) {
    const bool from_hook = event.source == "hook";
    if (!from_hook && (!event.text.empty() || status.state == State::waiting)) {
        remember(status, Fact::open);
    }
    if (recall(status, Fact::open) == 0) {
        take_late_answer(status, event);
    }
    remember(status, Fact::task_unseen, flag_at(event, "background") ? 1 : 0);
    remember(status, Fact::scheduled, flag_at(event, "scheduled") ? 1 : 0);
    end_turn(status,
             {.answer = event.text,
              .error = string_at(event.data, "error"),
              .interrupted = flag_at(event, "interrupted"),
              .background = flag_at(event, "background") || recall(status, Fact::task_shown) != 0},
             "it reported idle", event.time);
    // A queued turn that never begins is given up, but this program would not say that it had begun.
    if (!from_hook && recall(status, Fact::expected) != 0 && recall(status, Fact::announces) == 0 &&
        recall(status, Fact::guessed) == 0) {
        remember(status, Fact::open);
    }
}

} // namespace

std::shared_ptr<const Rules> rules_for(const config::Settings& settings, const store::Record& record) {
    if (record.exec) {
        auto rules = std::make_shared<Rules>();
        rules->is_command = true;
        rules->adapter.interrupt = {"C-c"};
        return rules;
    }
    // Compiled patterns are large, so agents with equal config share them.
    static std::map<std::string, std::weak_ptr<const Rules>> shared;
    const config::Adapter adapter = config::find_adapter(settings, record.agent);
    const bool awaits_history =
        !adapter.screen.loaded.empty() && store::is_valid_id(record.id) && load_origin(record.id).continued;
    std::string key = formatted("{} {}", adapter.name, awaits_history);
    for (const auto& row : config::adapter_keys()) {
        key += config::show_key(row, adapter);
    }
    for (const auto& row : config::screen_keys()) {
        key += config::show_key(row, adapter.screen);
    }
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    auto rules = shared[key].lock();
    if (!rules) {
        auto made = std::make_shared<Rules>(adapter);
        made->awaits_history = awaits_history;
        shared[key] = rules = made;
    }
    return rules;
}

Status after_launch(Status status, const Rules& rules, bool resumed, bool prompted, Time time) {
    const bool blank = !resumed || recall(status, Fact::blank) != 0;
    const bool interrupted = recall(status, Fact::interrupted) != 0 || recall(status, Fact::open) != 0;
    enter(status, rules.is_command ? State::working : State::starting, "its process started", time);
    status.since = time;
    status.error.clear();
    status.caveat.clear();
    status.exit.reset();
    status.reports = status.lost = false;
    status.closing.reset();
    status.memory.clear();
    remember(status, Fact::blank, blank ? 1 : 0);
    remember(status, Fact::interrupted, interrupted ? 1 : 0);
    if (prompted) {
        expect_turn(status, time);
    }
    return status;
}

Status after_event(Status status, const Rules& /*rules*/, const store::Event& event) {
    follow_conversation(status, event);
    if (event.name == "answer" && event.source == "hook" && recall(status, Fact::open) == 0) {
        take_late_answer(status, event);
    }
    const bool is_start = event.name == "session" && event.source == "hook";
    if (!store::is_live(status.state) ||
        !(is_start || std::ranges::contains(Strings{"working", "waiting", "idle"}, event.name))) {
        return status;
    }
    if (event.name == "working") {
        take_working(status, event);
    } else if (event.name == "waiting") {
        take_waiting(status, event);
    } else if (event.name == "idle") {
        status.summary = status.reports || status.turns > 0 ? status.summary : "";
        take_idle(status, event);
    } else if (status.state == State::starting && recall(status, Fact::open) == 0) {
        enter(status, State::idle, "it reported that it is ready", event.time);
    }
    remember(status, Fact::reported, event.name == "idle" ? event.time : 0);
    status.caveat = recall(status, Fact::plain) != 0 ? status.caveat : "";
    status.reports = true;
    return status;
}

Status after_typing(Status status, const Rules& rules, Typing typing, Time time) {
    if (!store::is_live(status.state)) {
        return status;
    }
    remember(status, Fact::escaped, typing == Typing::interrupt ? 1 : 0);
    if (typing == Typing::interrupt) {
        forget(status, {Fact::queued});
    } else if (typing == Typing::answer) {
        if (status.state == State::waiting && recall(status, Fact::on_screen) == 0) {
            enter(status, State::working, "its question was answered", time);
        }
    } else if (!rules.is_command || status.reports) {
        take_typed_turn(status, typing, time);
    }
    return status;
}

bool turn_is_over(const Status& status) {
    return status.state != State::starting &&
           (status.state != State::working ||
            (recall(status, Fact::background) != 0 && recall(status, Fact::expected) == 0));
}

Status after_ending(Status status, const Ending& ending, Time time) {
    if (status.closing) {
        enter(status, *status.closing, *status.closing == State::parked ? "roost parked it" : "roost ended it", time);
    } else if (ending.cause == Ending::Cause::exited) {
        enter(status, ending.status == 0 ? State::done : State::failed,
              formatted("its process ended with status {}", ending.status), time);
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
