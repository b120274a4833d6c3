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

/// Lays a page out for a width.
using Content = std::function<Page(int width)>;

Content notice(std::string text, Style style = ink::faint);

/// A pane's capture, with its colour escapes.
Content pane_content(std::string_view capture);

/// With no messages, it shows the task and the last that the agent said.
Content conversation_content(const Agent& agent, std::vector<store::Message> messages);

/// A unified patch: its files with their counts, then each file's hunks with line numbers.
Content diff_content(std::string_view patch, const std::string& warnings = {});

/// From `checkpoints --json`.
Content checkpoints_content(const Json& checkpoints);

Content requests_content(const Agent& agent);

/// From the `--json` of `sweep`, `clear` or `stop`: a plan, or with `done` an outcome.
Content removal_content(const Json& rows, bool done);

/// Its question with the choices, or its error, and warnings such as conflicts.
Lines attention_lines(const Agent& agent, int width);

} // namespace roost::ui
