#pragma once

#include <string>
#include <string_view>

namespace roost {

bool is_utf8(std::string_view text);

/// Text that is safe at a terminal: valid UTF-8, with no escape sequence and no control character but tab and newline.
std::string printable(std::string_view text);

/// `printable`, with each run of white space as one space, cut to `width` cells with an ellipsis.
/// Reads only as much of the text as it needs.
std::string one_line(std::string_view text, std::size_t width);

/// Terminal cells that printable text takes.
std::size_t display_width(std::string_view text);

/// Lower-case letters and digits, in words joined by `-`; accents are dropped, and so is what has no ASCII form.
std::string slug(std::string_view text, std::size_t max_length);

} // namespace roost
