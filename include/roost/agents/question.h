#pragma once

#include "roost/agents/screen.h"

namespace roost::agents {

/// A question as its pane shows it.
struct Question {
    enum class Layout { list, numbered, buttons };

    std::string text;
    Strings choices;
    std::optional<std::size_t> selected; ///< where the screen marks one
    Layout layout = Layout::list;
};

/// Which of several buttons is selected shows only in `coloured`, the same rows with their colours.
Question read_question(const Rules& rules, const std::string& page, std::string_view coloured = {});

/// The key presses that give one answer.
struct Reply {
    Strings moves;                     ///< pressed first
    std::optional<std::size_t> target; ///< the choice that must then be marked
    Strings keys;
    std::string words; ///< typed last, with Enter
};

/// `choice` is a number, y, n, esc, a choice's label or other words. Throws if the question would not take it.
Reply plan_reply(const Rules& rules, const Question& question, const std::string& choice);

/// `1. Yes`, one to a line.
std::string list_choices(const Strings& choices);

} // namespace roost::agents
