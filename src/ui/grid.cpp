#include "roost/ui/grid.h"

#include <algorithm>
#include <utility>

#include <utf8proc.h>

#include "roost/ui/characters.h"

namespace roost::ui {
namespace {

/// Joiners, variation selectors and direction marks are left out: terminals disagree on the cells they lead to.
void add_mark(Glyph& glyph, char32_t code) {
    const utf8proc_category_t category = utf8proc_category(static_cast<std::int32_t>(code));
    const bool is_mark = category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
    auto* free = std::ranges::find(glyph.codes, 0);
    if (is_mark && (code < 0xfe00 || code > 0xfe0f) && free != glyph.codes.end()) {
        *free = code;
    }
}

} // namespace

Grid::Grid(int width, int height) : m_width(width), m_height(height), m_cells(std::size_t(width) * height) {}

std::span<const Glyph> Grid::row(int y) const {
    return std::span(m_cells).subspan(std::size_t(y) * m_width, m_width);
}

void Grid::put(Point at, char32_t code, int width, Style style) {
    Glyph* cell = &m_cells[std::size_t(at.y) * m_width + at.x];
    // Half of a wide character cannot stay.
    if (cell->codes[0] == 0) {
        cell[-1].codes = {U' '};
    }
    if (at.x + width < m_width && cell[width].codes[0] == 0) {
        cell[width].codes = {U' '};
    }
    cell[width - 1] = {{}, style};
    cell[0] = {{code}, style};
}

int Grid::write(Rect within, std::string_view text, Style style) {
    if (within.height < 1 || !area().holds({within.x, within.y})) {
        return within.x;
    }
    const int end = std::min(within.right(), m_width);
    int x = within.x;
    for (int last = -1; !text.empty();) {
        const Character next = take_character(text);
        if (x + next.width > end) {
            return std::max(x, end);
        }
        if (next.width > 0) {
            put({x, within.y}, next.code, next.width, style);
            last = std::exchange(x, x + next.width);
        } else if (last >= 0) {
            add_mark(m_cells[std::size_t(within.y) * m_width + last], next.code);
        }
    }
    return x;
}

int Grid::write(Rect within, const Line& line) {
    int x = within.x;
    for (const Span& span : line) {
        x = write({x, within.y, within.right() - x, within.height}, span.text, span.style);
    }
    return x;
}

int Grid::write_cut(Rect within, const Line& line) {
    const int end = write(within, line);
    if (within.width > 0 && end == within.right() && width_of(line) > within.width) {
        write({end - 1, within.y, 1, within.height}, "…", ink::faint);
    }
    return end;
}

int Grid::write_right(Rect within, const Line& line) {
    const int start = std::max(within.x, within.right() - width_of(line));
    write_cut({start, within.y, within.right() - start, within.height}, line);
    return start;
}

void Grid::write_lines(Rect within, const Lines& lines, int first) {
    for (int index = 0; index < within.height && first + index < std::ssize(lines); ++index) {
        write(within.row(index), lines[first + index]);
    }
}

void Grid::fill(Rect within, std::string_view character, Style style) {
    const char32_t code = take_character(character).code;
    for (int y = std::max(within.y, 0); y < std::min(within.bottom(), m_height); ++y) {
        for (int x = std::max(within.x, 0); x < std::min(within.right(), m_width); ++x) {
            put({x, y}, code, 1, style);
        }
    }
}

void Grid::add_attributes(Rect within, int attributes) {
    for (int y = std::max(within.y, 0); y < std::min(within.bottom(), m_height); ++y) {
        for (int x = std::max(within.x, 0); x < std::min(within.right(), m_width); ++x) {
            Style& style = m_cells[std::size_t(y) * m_width + x].style;
            style = style.with(attributes);
        }
    }
}

std::string Grid::text() const {
    std::string all;
    for (int y = 0; y < m_height; ++y) {
        for (const Glyph& glyph : row(y)) {
            for (const char32_t code : glyph.codes) {
                all += code != 0 ? to_utf8(code) : "";
            }
        }
        all.erase(all.find_last_not_of(' ') + 1);
        all += '\n';
    }
    return all;
}

} // namespace roost::ui
