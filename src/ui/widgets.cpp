#include "roost/ui/widgets.h"

#include <algorithm>

#include "roost/ui/characters.h"
#include "roost/util/text.h"
#include "roost/util/unicode.h"

namespace roost::ui {

Line hint_line(const std::vector<Hint>& hints, int width) {
    Line line;
    for (const Hint& hint : hints) {
        const Line more{{(line.empty() ? "" : "  ") + hint.key, ink::accent}, {" " + hint.label, ink::faint}};
        if ((width -= width_of(more)) < 0) {
            break;
        }
        line.insert(line.end(), more.begin(), more.end());
    }
    return line;
}

Rect draw_frame(Grid& grid, Rect box, const Line& title, Style border) {
    if (box.width < 2 || box.height < 2) {
        return {};
    }
    grid.fill(box, "─", border);
    grid.fill(box.inset(0, 1), "│", border);
    grid.fill(box.inset(1, 1), " ");
    grid.write(box, "╭", border);
    grid.write_right(box, {{"╮", border}});
    grid.write(box.row(box.height - 1), "╰", border);
    grid.write_right(box.row(box.height - 1), {{"╯", border}});
    if (!title.empty()) {
        grid.write(box.inset(2, 0), " ");
        grid.write({grid.write_cut(box.inset(3, 0), title), box.y, 1, 1}, " ");
    }
    return box.inset(2, 1);
}

void draw_scrollbar(Grid& grid, Rect box, int first, int shown, int total) {
    const std::int64_t track = box.height - 2;
    if (total > shown && track > 1) {
        const int size = static_cast<int>(std::max<std::int64_t>(1, track * shown / total));
        const int top = static_cast<int>((track - size) * first / (total - shown));
        grid.fill({box.right() - 1, box.y + 1 + top, 1, size}, "┃", ink::blue);
    }
}

void add_paragraph(Lines& lines, std::string_view text, int width, Style style, const Span& margin) {
    const std::string safe = replace_all(printable(text), "\t", "    ");
    for (const std::string_view row : wrap(safe, width - width_of(margin.text))) {
        lines.push_back({margin, {std::string(row), style}});
    }
}

} // namespace roost::ui
