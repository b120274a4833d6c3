#include "roost/ui/editor.h"

#include <algorithm>
#include <map>

#include "roost/ui/characters.h"
#include "roost/util/text.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

constexpr std::string_view blanks = " \t\n";

bool is_mark(std::string_view text) {
    return !text.empty() && take_character(text).width == 0;
}

} // namespace

void Editor::set_text(std::string_view text) {
    m_text.clear();
    m_cursor = 0;
    insert(text);
}

void Editor::insert(std::string_view text) {
    // Terminals paste a line break as CR.
    const std::string clean = printable(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"));
    m_text.insert(m_cursor, clean);
    m_cursor += clean.size();
}

void Editor::erase_to(std::size_t place) {
    const std::size_t size = std::max(place, m_cursor) - std::min(place, m_cursor);
    const bool one_character = place == previous(m_cursor) || place == next(m_cursor);
    m_cursor = std::min(place, m_cursor);
    if (size > 0 && !one_character) {
        m_cut = m_text.substr(m_cursor, size);
    }
    m_text.erase(m_cursor, size);
}

std::size_t Editor::previous(std::size_t place) const {
    while (place > 0 && ((m_text[--place] & 0xc0) == 0x80 || is_mark(std::string_view(m_text).substr(place)))) {
    }
    return place;
}

std::size_t Editor::next(std::size_t place) const {
    std::string_view rest = std::string_view(m_text).substr(place);
    for (bool first = true; !rest.empty() && (first || is_mark(rest)); first = false) {
        take_character(rest);
    }
    return m_text.size() - rest.size();
}

std::size_t Editor::word_start() const {
    const std::string_view before = std::string_view(m_text).substr(0, m_cursor);
    return before.substr(0, before.find_last_not_of(blanks) + 1).find_last_of(blanks) + 1;
}

std::size_t Editor::word_end() const {
    return std::min(m_text.find_first_of(blanks, m_text.find_first_not_of(blanks, m_cursor)), m_text.size());
}

Point Editor::cursor_in(const std::vector<std::string_view>& rows) const {
    const char* cursor = m_text.data() + m_cursor;
    const auto row = std::ranges::upper_bound(rows, cursor, {}, [](std::string_view text) { return text.data(); }) - 1;
    return {width_of(std::string_view(row->data(), cursor)), static_cast<int>(row - rows.begin())};
}

std::size_t Editor::on_row(int offset) const {
    const auto rows = wrap(m_text, m_width);
    const Point cursor = cursor_in(rows);
    const std::string_view row = rows[std::clamp<int>(cursor.y + offset, 0, static_cast<int>(rows.size()) - 1)];
    return row.data() - m_text.data() + fitting(row, cursor.x).size();
}

std::optional<std::size_t> Editor::destination(std::string_view key) const {
    if (key == "left" || key == "ctrl-b") {
        return previous(m_cursor);
    }
    if (key == "right" || key == "ctrl-f") {
        return next(m_cursor);
    }
    if (key == "home" || key == "ctrl-a") {
        return std::string_view(m_text).substr(0, m_cursor).rfind('\n') + 1;
    }
    if (key == "end" || key == "ctrl-e") {
        return std::min(m_text.find('\n', m_cursor), m_text.size());
    }
    if (key == "alt-b" || key == "alt-f") {
        return key == "alt-b" ? word_start() : word_end();
    }
    if (key == "up" || key == "down") {
        return on_row(key == "up" ? -1 : 1);
    }
    return std::nullopt;
}

bool Editor::handle(const Input& input) {
    // Each of these erases as far as the other key would move.
    static const std::map<std::string_view, std::string_view> erasers{
        {"backspace", "left"}, {"delete", "right"}, {"ctrl-d", "right"}, {"ctrl-u", "home"},
        {"ctrl-k", "end"},     {"ctrl-w", "alt-b"}, {"alt-d", "alt-f"},  {"alt-backspace", "alt-b"}};
    if (input.kind == Input::Kind::character || input.kind == Input::Kind::paste) {
        insert(input.text);
    } else if (input.is("alt-enter") || input.is("ctrl-y")) {
        insert(input.is("ctrl-y") ? m_cut : "\n");
    } else if (const auto eraser = erasers.find(input.text); eraser != erasers.end()) {
        erase_to(destination(eraser->second).value_or(m_cursor));
    } else if (const auto place = destination(input.text)) {
        m_cursor = *place;
    } else {
        return false;
    }
    return true;
}

int Editor::rows_needed(int width) const {
    return static_cast<int>(wrap(m_text, width - 1).size());
}

void Editor::draw(Grid& grid, Rect within, std::string_view placeholder) {
    m_width = within.width - 1; // the cursor may stand after a full row
    const int height = std::max(within.height, 1);
    const auto rows = wrap(m_text, m_width);
    const Point cursor = cursor_in(rows);
    m_top = std::min(m_top, std::max(0, static_cast<int>(rows.size()) - height));
    m_top = std::clamp(m_top, cursor.y - height + 1, cursor.y);
    for (int index = 0; index < height && m_top + index < std::ssize(rows); ++index) {
        grid.write(within.row(index), rows[m_top + index]);
    }
    if (m_text.empty()) {
        grid.write(within, placeholder, ink::faint);
    }
    grid.cursor = Point{within.x + cursor.x, within.y + cursor.y - m_top};
}

} // namespace roost::ui
