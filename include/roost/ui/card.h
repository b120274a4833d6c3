#pragma once

#include "roost/ui/grid.h"
#include "roost/ui/pages.h"

namespace roost::ui {

enum class Tab { pane, conversation, diff, checkpoints, requests };

/// All about the selected agent: its facts, what it asks, and one page.
class Card {
public:
    /// The tab on show. For an agent with no pane here, the conversation stands in for the pane.
    Tab tab(const Agent& agent) const;
    void choose(Tab tab) { m_tab = tab; }
    void cycle(const Agent& agent, int direction);
    void choose_at(Point point);

    /// Empties it, for another agent or tab.
    void reset();

    /// Keeps the reader's place.
    void set_content(Content content);

    /// Moves by lines, or on a page with items by those.
    void scroll(int lines);
    void scroll_pages(int direction) { scroll(direction * std::max(1, m_rows / 2)); }
    void jump_to_file(int direction) { jump(m_page.sections, direction); }
    void jump_to_hunk(int direction) { jump(m_page.stops, direction); }

    /// The value of the chosen item; empty if there is none.
    std::string chosen() const;

    void draw(Grid& grid, Rect box, const Agent& agent, Time time);

private:
    Tab m_tab = Tab::pane;
    Content m_content;
    Page m_page;
    int m_width = 0; ///< that `m_page` was laid out for
    int m_rows = 0;
    std::optional<int> m_top; ///< unset until the reader scrolls
    std::optional<int> m_item;
    std::vector<std::pair<Rect, Tab>> m_labels;

    int last_top() const { return std::max(0, static_cast<int>(m_page.lines.size()) - m_rows); }
    int top() const;
    int item() const;
    void jump(const std::vector<int>& places, int direction);
    void draw_tabs(Grid& grid, Rect rule, const Agent& agent);
    void draw_page(Grid& grid, Rect room);
};

} // namespace roost::ui
