#pragma once

#include "roost/ui/grid.h"

namespace roost::ui {

struct Hint {
    std::string key;
    std::string label;
};

/// `key label` pairs: as many, from the front, as fit.
Line hint_line(const std::vector<Hint>& hints, int width);

/// Clears `box` and draws a rounded border with a title. Returns the room inside.
Rect draw_frame(Grid& grid, Rect box, const Line& title, Style border = ink::faint);

/// Marks, on the right border of `box`, which of `total` rows are on show.
void draw_scrollbar(Grid& grid, Rect box, int first, int shown, int total);

/// Anyone's text as wrapped lines, each after `margin`.
void add_paragraph(Lines& lines, std::string_view text, int width, Style style = {}, const Span& margin = {});

} // namespace roost::ui
