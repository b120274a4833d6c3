#pragma once

#include <string_view>
#include <vector>

#include "roost/ui/style.h"

namespace roost::ui {

struct Character {
    char32_t code = 0;
    int width = 0; ///< cells; zero for a mark that joins the character before it
};

/// Takes one from the front. A control character reads as a space, and a stray byte as U+FFFD.
Character take_character(std::string_view& text);

std::string to_utf8(char32_t code);

int width_of(std::string_view text);
int width_of(const Line& line);

/// The longest start of `text` that takes at most `width` cells.
std::string_view fitting(std::string_view text, int width);

/// The rows that `text` takes, broken after a space where there is one. They hold every byte but the newlines.
std::vector<std::string_view> wrap(std::string_view text, int width);

} // namespace roost::ui
