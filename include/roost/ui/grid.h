#pragma once

#include <array>
#include <optional>
#include <span>

#include "roost/ui/style.h"

namespace roost::ui {

struct Point {
    int x = 0;
    int y = 0;
};

struct Rect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    int right() const { return x + width; }
    int bottom() const { return y + height; }
    Rect row(int index) const { return {x, y + index, width, 1}; }
    Rect inset(int across, int down) const { return {x + across, y + down, width - 2 * across, height - 2 * down}; }
    Rect below(int rows) const { return {x, y + rows, width, height - rows}; }
    bool holds(Point point) const { return point.x >= x && point.x < right() && point.y >= y && point.y < bottom(); }
};

struct Glyph {
    std::array<char32_t, 3> codes{U' '}; ///< a character and its marks; none in the right half of a wide one
    Style style;

    bool operator==(const Glyph&) const = default;
};

/// One frame, as cells. It takes any bytes, and never holds a control character.
class Grid {
public:
    Grid(int width, int height);

    Rect area() const { return {0, 0, m_width, m_height}; }
    std::span<const Glyph> row(int y) const;

    /// Writes on the first row of `within`, and drops what does not fit. Returns the column after the text.
    int write(Rect within, std::string_view text, Style style = {});
    int write(Rect within, const Line& line);

    /// `write`, with an ellipsis if some of it does not fit.
    int write_cut(Rect within, const Line& line);

    /// Writes up against the right edge. Returns the column where the text starts.
    int write_right(Rect within, const Line& line);

    /// As many lines as fit, from `first` on.
    void write_lines(Rect within, const Lines& lines, int first = 0);

    void fill(Rect within, std::string_view character, Style style = {});
    void add_attributes(Rect within, int attributes);

    /// The rows without styles or trailing spaces.
    std::string text() const;

    std::optional<Point> cursor;

private:
    int m_width;
    int m_height;
    std::vector<Glyph> m_cells;

    void put(Point at, char32_t code, int width, Style style);
};

} // namespace roost::ui
