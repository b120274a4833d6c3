#include <thread>

#include "roost/agents/memory.h"
#include "roost/agents/question.h"
#include "roost/agents/typing.h"
#include "roost/fleet/checkpoints.h"
#include "roost/fleet/keyboard.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/turns.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"

namespace roost::fleet {
namespace {

using agents::Fact;
using Look = Keyboard::Look;
using store::State;

constexpr Duration startup_patience = 2min;
constexpr Duration box_patience = 20s;
constexpr Duration enter_patience = 1500ms;
constexpr Duration paste_gap = 150ms; // an Enter right behind a paste is taken as part of it
constexpr int enter_attempts = 8;

Error not_sent(const std::string& why, const std::string& hint, Exit code = Exit::blocked) {
    return Error("not sent: " + why, hint, code);
}

Error asks_first(const std::string& id, const std::string& question, const Strings& choices) {
    return not_sent(
        formatted("{} is asking: {}{}", id, question, choices.empty() ? "" : "\n" + agents::list_choices(choices)),
        formatted("Reply with `roost answer {} CHOICE`, then send again.", id));
}

void refuse_question(const Keyboard& keyboard, const Look& look) {
    if (look.reading.question) {
        throw asks_first(keyboard.id(), look.question.text, look.question.choices);
    }
}

/// Brings back a parked agent, and waits for one that is starting or being parked.
store::AgentView await_running(const std::string& id, Console& console) {
    const auto settled = [&](const auto& agents) {
        return agents[0].state != State::starting && !store::load_status(id).closing;
    };
    for (bool resumed = false;; resumed = true) {
        if (!ipc::wait_until({id}, settled, startup_patience)) {
            throw not_sent(formatted("{} is still starting", id), formatted("Look at it with `roost attach {}`.", id),
                           Exit::timed_out);
        }
        store::AgentView agent = ipc::get_agent(id, true);
        if (agent.state == State::waiting) {
            throw asks_first(id, agent.question, agent.choices);
        }
        if (store::is_live(agent.state)) {
            return agent;
        }
        if (agent.state != State::parked || resumed) {
            throw not_sent(formatted("{} is {}: {}", id, store::name_of(agent.state), agent.evidence),
                           formatted("Bring it back with `roost resume {} TEXT`.", id), Exit::failed);
        }
        console.progress("resuming " + id);
        resume(id, "", console);
        console.progress("");
    }
}

/// Output that ends without a newline looks like a draft, until the terminal shows what was really typed.
bool draft_goes(const Keyboard& keyboard, const Look& look) {
    const auto clear = [](const Look& later) { return !later.draft; };
    if (keyboard.await(clear, 300ms)) {
        return true;
    }
    if (!look.reprints || look.reading.input) {
        return false;
    }
    keyboard.press({"C-r"});
    std::this_thread::sleep_for(paste_gap); // or a look could fall between the new row and its text
    return keyboard.await(clear, 300ms).has_value();
}

/// A look at a pane that is ready for text.
Look await_input(const Keyboard& keyboard, const store::AgentView& agent) {
    const std::string& id = keyboard.id();
    const auto ready = [&](const Look& look) {
        const store::Status status = store::load_status(id);
        return look.reading.input || look.reading.question || !keyboard.rules().input ||
               recall(status, Fact::plain) != 0;
    };
    // The turn before this one may still be on its way in, through the same input box.
    keyboard.await(
        [&](const Look& look) {
            const store::Status status = store::load_status(id);
            return !keyboard.rules().input || look.reading.question || recall(status, Fact::open) == 0 ||
                   recall(status, Fact::begun) != 0;
        },
        box_patience);
    const bool seen_before = recall(store::load_status(id), Fact::known) != 0;
    std::optional<Look> look = keyboard.await(ready, seen_before ? 3s : startup_patience);
    if (!look) {
        throw not_sent(formatted("{} is not showing its input box", id),
                       formatted("Close what it shows instead: `roost attach {}`.", id));
    }
    refuse_question(keyboard, *look);
    look = keyboard.without_escape(*look);
    // Without an input box, a working program's unfinished line of output looks like a draft.
    const bool can_tell = look->reading.input || agent.state == State::idle || agent.watched;
    if (look->draft && can_tell && !draft_goes(keyboard, *look)) {
        throw not_sent(formatted("someone has typed at {} and not sent it", id),
                       formatted("Send or clear that draft first: `roost attach {}`.", id));
    }
    return *look;
}

/// A question can open between the paste and the Enter, which would answer it.
void await_paste(const Keyboard& keyboard) {
    const auto shown = [](const Look& look) { return look.draft || look.reading.question; };
    if (!keyboard.await(shown, box_patience)) {
        throw not_sent(formatted("the text did not appear in the input box of {}", keyboard.id()),
                       formatted("Look at it with `roost attach {}`.", keyboard.id()), Exit::failed);
    }
    std::this_thread::sleep_for(paste_gap);
    if (keyboard.look().reading.question) {
        throw not_sent(
            formatted("{} began to ask a question as the text went in", keyboard.id()),
            formatted("Reply to it; the text may then stand in its input box: `roost attach {}`.", keyboard.id()));
    }
}

/// Enter on an empty box does nothing, so pressing again cannot send twice.
void submit(const Keyboard& keyboard) {
    const auto taken = [](const Look& look) { return !look.draft || look.reading.question; };
    for (int attempt = 0; attempt < enter_attempts; ++attempt) {
        keyboard.press({"Enter"});
        try {
            if (keyboard.await(taken, enter_patience)) {
                return;
            }
        } catch (const Error&) {
            return; // it has ended, as a turn such as `/exit` asks
        }
    }
    keyboard.press(keyboard.rules().adapter.clear);
    throw Error(formatted("{} did not take the text from its input box", keyboard.id()),
                formatted("Look at it with `roost attach {}`.", keyboard.id()));
}

bool shows_box(const Keyboard& keyboard, const Look& look) {
    return look.reading.input && keyboard.rules().empty;
}

/// With no box to read the text back from.
void type_blind(const Keyboard& keyboard, const Look& look, const std::string& text) {
    keyboard.type(text, look);
    std::this_thread::sleep_for(look.collects_lines ? 0ms : paste_gap);
    keyboard.press({"Enter"});
}

void deliver(const Keyboard& keyboard, const Look& look, const store::Event& sent) {
    // Ctrl-C in the middle would leave half a turn in the pane, or one that is awaited and never comes.
    const InterruptGuard whole_or_not_at_all;
    const bool has_box = shows_box(keyboard, look);
    if (has_box) {
        keyboard.type(sent.text, look);
        await_paste(keyboard);
    }
    store::append_event(keyboard.id(), sent);
    try {
        // A program that reads lines takes each as a turn, and the answer to wait for is that of the last.
        keyboard.announce(agents::Typing::turn, look.collects_lines ? split(sent.text, '\n').size() : 1);
        has_box ? submit(keyboard) : type_blind(keyboard, look, sent.text);
    } catch (const Error& error) {
        store::append_event(keyboard.id(), {.name = "unsent", .source = "roost"});
        throw not_sent(error.what(), error.hint(), error.code());
    }
}

std::string checked_turn(const std::string& text) {
    std::string turn = agents::typeable(text);
    if (turn.empty()) {
        throw not_sent("the text is empty", "Give the turn as one argument, or with --file.", Exit::usage);
    }
    return turn;
}

} // namespace

void send(const std::string& id, const std::string& text, Console& console) {
    const std::string turn = checked_turn(text);
    const FileLock lock(keyboard_lock(id));
    await_checkpoints(id);
    const store::AgentView agent = await_running(id, console);
    const Keyboard keyboard(id);
    const Look look = await_input(keyboard, agent);
    const bool has_box = shows_box(keyboard, look);

    // A slash command must stay at the front, so the note waits for a real turn.
    const std::string note = turn.starts_with('/') && has_box ? "" : store::load_record(id).next_turn_note;
    const std::string whole = note.empty() ? turn : agents::typeable(note) + (has_box ? "\n\n" : " ") + turn;
    deliver(keyboard, look,
            {.name = "sent",
             .source = "roost",
             .text = whole,
             .data = note.empty() ? Json::object() : Json{{"prompt", turn}}});
    if (!note.empty()) {
        store::update_record(id, [](store::Record& record) { record.next_turn_note.clear(); });
    }
}

} // namespace roost::fleet
