#pragma once

// What the state machine carries between pieces of evidence, and the steps that its two halves share.

#include "roost/store/status.h"

namespace roost::agents {

enum class Fact {
    open,        ///< a turn was given or began, and has not ended
    begun,       ///< the agent itself showed that it took up the open turn
    shown,       ///< its screen has shown the open turn, so that showing it no more means something
    loading,     ///< since when it has shown its input box but not yet its history
    queued,      ///< how many turns were typed during this one
    guessed,     ///< some of those may be no turns of their own
    announces,   ///< it reports when it starts work, not only when it ends
    expected,    ///< since when a turn has been open that has not begun
    blank,       ///< the conversation has had no turn, so its program has nothing to resume
    background,  ///< the last turn left a task running
    task_shown,  ///< its screen showed a background task at the last look
    task_unseen, ///< a hook told of a background task that the screen has not shown
    scheduled,   ///< it has set itself a later turn, which parking would lose
    interrupted, ///< the last turn was cut short
    escaped,     ///< roost pressed the interrupt keys, and has typed nothing since
    typed,       ///< when roost last announced keys, so that a repeated announcement counts once
    reported,    ///< when it last reported
    asked,       ///< when a hook announced a question that the screen has not shown yet
    on_screen,   ///< the present question was read from the screen
    calm,        ///< since when a working agent's screen has shown no work
    known,       ///< the patterns have recognised its screen
    unknown,     ///< since when it has shown a screen that they do not recognise
    plain,       ///< they never did, so it is treated like any program
};

/// Zero if it is not set.
std::int64_t recall(const store::Status& status, Fact fact);

/// Zero forgets it.
void remember(store::Status& status, Fact fact, std::int64_t value = 1);
void forget(store::Status& status, std::initializer_list<Fact> facts);

inline constexpr std::size_t summary_width = 200;

std::string last_line(std::string_view text);
void enter(store::Status& status, store::State state, std::string evidence, Time time);

/// Drops what was known of how the last turn ended.
void open_turn(store::Status& status);

/// The agent shows that it is at work on a turn.
void begin_turn(store::Status& status);

struct TurnEnd {
    std::string answer;
    std::string error;
    bool interrupted = false;
    bool background = false;
};

/// Counts the turn if one is open, and goes idle unless a queued turn or a background task follows.
void end_turn(store::Status& status, const TurnEnd& end, const std::string& evidence, Time time);

} // namespace roost::agents
