#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "roost/util/text.h"

namespace roost {

/// How an operation talks to the person who asked for it. This base class says nothing and has nobody to ask.
class Console {
public:
    virtual ~Console() = default;

    virtual void note(const std::string& /*text*/) {}
    virtual void warn(const std::string& /*text*/) {}

    /// What a slow step is doing. The next call replaces it, and an empty text clears it.
    virtual void progress(const std::string& /*text*/) {}

    /// A yes or no; nothing where there is nobody to ask.
    virtual std::optional<bool> confirm(const std::string& /*question*/, bool /*suggested*/) { return std::nullopt; }
};

/// Narrates on stderr, through `printable`, and asks at the terminal.
Console& terminal_console();

enum class Colour { plain, bold, dim, red, green, yellow, blue, magenta, cyan };

/// The text in colour, if `fd` is a terminal and `NO_COLOR` is not set.
std::string paint(std::string_view text, Colour colour, int fd = 1);

/// The columns of the terminal on stdout; nothing if it is not one.
std::optional<std::size_t> terminal_width();

struct Cell {
    std::string text;
    Colour colour = Colour::plain;
};

/// What a table is laid out for.
struct Page {
    std::optional<std::size_t> width;
    bool colour = false;
};

Page stdout_page();

/// Aligned rows, made printable. The last column is cut to the page's width.
std::string format_table(std::vector<std::vector<Cell>> rows, const Page& page = stdout_page());

} // namespace roost
