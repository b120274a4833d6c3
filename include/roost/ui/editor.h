#pragma once

#include "roost/ui/input.h"

namespace roost::ui {

/// A text being typed, with readline's keys. It may hold several lines.
class Editor {
public:
    const std::string& text() const { return m_text; }
    void set_text(std::string_view text);

    /// False for an input that is not about editing, such as Enter.
    bool handle(const Input& input);

    int rows_needed(int width) const;

    /// Draws the rows around the cursor, and places the cursor.
    void draw(Grid& grid, Rect within, std::string_view placeholder = {});

private:
    std::string m_text;
    std::string m_cut;
    std::size_t m_cursor = 0;
    int m_width = 80; ///< as last drawn
    int m_top = 0;

    void insert(std::string_view text);
    void erase_to(std::size_t place);
    std::optional<std::size_t> destination(std::string_view key) const;
    std::size_t previous(std::size_t place) const;
    std::size_t next(std::size_t place) const;
    std::size_t word_start() const;
    std::size_t word_end() const;
    std::size_t on_row(int offset) const;
    Point cursor_in(const std::vector<std::string_view>& rows) const;
};

} // namespace roost::ui
