#include <thread>

#include "roost/agents/question.h"
#include "roost/agents/typing.h"
#include "roost/fleet/keyboard.h"
#include "roost/fleet/turns.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"

namespace roost::fleet {
namespace {

using Look = Keyboard::Look;
using store::State;

constexpr Duration reaction_limit = 10s;
constexpr Duration step_gap = 200ms;
constexpr Duration tick_span = 3s;
constexpr Duration deaf_span = 400ms; // a dialog that has just opened ignores keys, against accidents

Error not_answered(const std::string& id, const std::string& why) {
    return Error(formatted("not answered: {}", why), formatted("Look at it with `roost attach {}`.", id));
}

/// Moves to the choice, and makes sure that it is marked in the same question.
void move_to_choice(const Keyboard& keyboard, const agents::Question& question, const agents::Reply& reply) {
    keyboard.press(reply.moves);
    const auto marked = [&](const Look& look) {
        const agents::Question& shown = look.question;
        return look.reading.question && shown.text == question.text && shown.selected == reply.target;
    };
    if (reply.target && !keyboard.await(marked, reaction_limit)) {
        throw not_answered(keyboard.id(), formatted("{} did not move to that choice", keyboard.id()));
    }
    std::this_thread::sleep_for(reply.target || reply.moves.empty() ? 0ms : step_gap);
}

/// Waits until the daemon has seen what the keys did, so that the next command does not meet the old state.
void await_status(const std::string& id, const std::function<bool(const store::AgentView&)>& wanted) {
    ipc::wake(id);
    ipc::wait_until({id}, [&](const auto& agents) { return wanted(agents[0]); }, 3s);
}

void await_reaction(const Keyboard& keyboard, const store::AgentView& agent, const agents::Question& question) {
    // A choice may get its tick just before the dialog closes. Where several can be chosen, the tick is all.
    const Time ticks_count = now() + tick_span.count();
    const auto moved_on = [&](const Look& look) {
        const agents::Question& shown = look.question;
        const bool half_drawn = shown.choices.empty() && !question.choices.empty();
        return !look.reading.question || (shown.text != question.text && !half_drawn) ||
               (shown.choices != question.choices && now() > ticks_count) ||
               store::load_status(agent.id).since != agent.since;
    };
    bool reacted = true;
    try {
        reacted = keyboard.await(moved_on, reaction_limit).has_value();
    } catch (const Error&) {
        // The answer may have been to leave.
    }
    if (!reacted) {
        throw Error(formatted("the keys were pressed, but {} shows the same question", agent.id),
                    formatted("Look at it with `roost attach {}`.", agent.id));
    }
    await_status(agent.id, [&](const store::AgentView& later) {
        return later.since != agent.since || later.question != agent.question || now() > ticks_count;
    });
}

} // namespace

void answer(const std::string& id, const std::string& choice) {
    const FileLock lock(keyboard_lock(id));
    const store::AgentView agent = ipc::get_agent(id, true);
    if (agent.state != State::waiting) {
        throw Error(formatted("{} is not asking anything: it is {}", id, store::name_of(agent.state)),
                    formatted("Give it a turn with `roost send {} TEXT`.", id));
    }
    const std::string words = agents::typeable(choice);
    if (words.empty() || words.contains("\n")) {
        throw Error("an answer is one line of text", "Give a number, y, n, esc or a few words.", Exit::usage);
    }
    const Keyboard keyboard(id);
    const Look look = keyboard.without_escape(keyboard.look());
    if (!look.reading.question && !agent.choices.empty()) {
        throw not_answered(id, formatted("the question of {} has gone", id));
    }
    const agents::Question& question = look.question;
    const agents::Reply reply = agents::plan_reply(keyboard.rules(), question, words);
    std::this_thread::sleep_for(look.reading.question ? deaf_span : 0ms);
    move_to_choice(keyboard, question, reply);
    store::append_event(id, {.name = "answered", .source = "roost", .text = words});
    keyboard.announce(agents::Typing::answer);
    keyboard.press(reply.keys);
    if (!reply.words.empty()) {
        std::this_thread::sleep_for(reply.keys.empty() ? 0ms : step_gap);
        keyboard.type(reply.words, look);
        std::this_thread::sleep_for(look.collects_lines ? 0ms : step_gap);
        keyboard.press({"Enter"});
    }
    if (!look.reading.question) {
        return;
    }
    await_reaction(keyboard, agent, question);
}

bool interrupt(const std::string& id) {
    const FileLock lock(keyboard_lock(id));
    const store::AgentView agent = ipc::get_agent(id, true);
    if (!store::is_live(agent.state)) {
        throw Error(formatted("{} is {}, so there is nothing to interrupt", id, store::name_of(agent.state)));
    }
    const Keyboard keyboard(id);
    const Look before = keyboard.look();
    // At rest, Esc opens menus or clears a draft.
    if (agent.state == State::idle && !before.reading.working) {
        return false;
    }
    store::append_event(id, {.name = "interrupted", .source = "roost"});
    keyboard.announce(agents::Typing::interrupt);
    keyboard.press(before.reading.question ? Strings{"Escape"} : keyboard.rules().adapter.interrupt);
    if (!before.reading.input && !before.reading.question) {
        return true;
    }
    const auto stopped = [](const Look& look) { return look.reading.input && !look.reading.working; };
    if (!keyboard.await(stopped, reaction_limit)) {
        throw Error(formatted("{} is still at work", id), formatted("Try again, or end it with `roost kill {}`.", id));
    }
    // Some programs put an unanswered or queued turn back into the box, where it would block the next one.
    if (before.reading.input && !before.draft &&
        keyboard.await([](const Look& look) { return look.draft; }, step_gap)) {
        keyboard.press(keyboard.rules().adapter.clear);
    }
    await_status(id, [&](const store::AgentView&) { return agents::turn_is_over(store::load_status(id)); });
    return true;
}

} // namespace roost::fleet
