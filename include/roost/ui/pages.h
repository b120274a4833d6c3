#pragma once

// What the card can show, as lines. Nothing here reads a file or runs a program.

#include "roost/store/conversation.h"
#include "roost/ui/look.h"

namespace roost::ui {

struct Page {
    Lines lines;
    bool from_end = false;     ///< the newest is last, so it opens there
    std::vector<int> sections; ///< where each file of a diff starts
    std::vector<int> stops;    ///< the line before each hunk
    std::vector<int> items;    ///< the lines that can be chosen
    Strings values;            ///< for each item: its turn or its address
};

Page notice_page(std::string_view text, int width, Style style = ink::faint);

/// A pane's capture, with its colour escapes.
Page pane_page(std::string_view capture, int width);

/// With no messages, it shows the task and the last that the agent said.
Page conversation_page(const Agent& agent, const std::vector<store::Message>& messages, int width);

/// A unified patch: its files with their counts, then each file's hunks with line numbers.
Page diff_page(std::string_view patch, int width);

/// From `checkpoints --json`.
Page checkpoints_page(const Json& checkpoints, int width);

Page requests_page(const Agent& agent, int width);

/// Its question with the choices, or its error, and warnings such as conflicts.
Lines attention_lines(const Agent& agent, int width);

} // namespace roost::ui
