#pragma once

#include "roost/ui/style.h"

namespace roost::ui {

/// Reads text with colour escapes, as `capture-pane -e` prints it. Any other escape sequence is dropped.
Lines parse_coloured(std::string_view text);

/// Fits a wider terminal's lines to `width`: text wraps, while rules and the right sides of boxes are cut.
Lines fold(const Lines& lines, int width);

} // namespace roost::ui
