#include "roost/ui/list.h"

#include <algorithm>

#include "roost/ui/widgets.h"

namespace roost::ui {

void List::update(const Agents& agents, Grouping grouping, std::string_view filter) {
    m_rows = arrange(agents, grouping, filter);
    m_table = Table(m_rows, grouping);
    // If its agent has gone, the cursor takes the one that moved into its place.
    const std::string id = m_id;
    const int near = std::min(m_cursor, height() - 1);
    place(agent_from(near, 1).value_or(agent_from(near, -1).value_or(0)));
    select(id);
}

const Agent* List::selected() const {
    return m_rows.empty() ? nullptr : m_rows[m_cursor].agent;
}

void List::place(int row) {
    m_cursor = row;
    if (const Agent* agent = selected()) {
        m_id = agent->id;
    }
}

std::optional<int> List::agent_from(int row, int direction) const {
    for (; row >= 0 && row < height(); row += direction) {
        if (m_rows[row].agent != nullptr) {
            return row;
        }
    }
    return std::nullopt;
}

int List::heading_above(int row) const {
    while (row > 0 && m_rows[row].members == 0) {
        --row;
    }
    return row;
}

void List::select(const std::string& id) {
    const auto row = std::ranges::find_if(m_rows, [&](const Row& each) { return each.agent && each.agent->id == id; });
    if (row != m_rows.end()) {
        place(static_cast<int>(row - m_rows.begin()));
    }
}

void List::move(int agents) {
    const int direction = agents < 0 ? -1 : 1;
    for (int left = std::abs(agents); left > 0; --left) {
        place(agent_from(m_cursor + direction, direction).value_or(m_cursor));
    }
}

void List::move_to_group(int direction) {
    if (direction < 0) {
        move(-1);
        place(agent_from(heading_above(m_cursor), 1).value_or(m_cursor));
        return;
    }
    int row = m_cursor;
    while (row < height() && m_rows[row].agent != nullptr) {
        ++row;
    }
    place(agent_from(row, 1).value_or(m_cursor));
}

bool List::move_to_waiting() {
    for (int step = 1; step <= height(); ++step) {
        const int row = (m_cursor + step) % height();
        if (m_rows[row].agent != nullptr && m_rows[row].agent->state == store::State::waiting) {
            place(row);
            return true;
        }
    }
    return false;
}

/// The top line keeps the heading of a group that has scrolled past it, but not in place of its last agent, or the
/// group would look empty.
int List::row_shown_at(int index) const {
    const int row = m_top + index;
    const bool group_goes_on = m_rows[row].agent != nullptr && row + 1 < height() && m_rows[row + 1].agent != nullptr;
    return index == 0 && row != m_cursor && group_goes_on ? heading_above(row) : row;
}

bool List::select_at(Point point) {
    const int index = point.y - m_room.y;
    if (!m_room.holds(point) || m_top + index >= height() || m_rows[row_shown_at(index)].agent == nullptr) {
        return false;
    }
    place(m_top + index);
    return true;
}

void List::draw(Grid& grid, Rect box, const Line& title, Time time) {
    m_room = draw_frame(grid, box, title);
    if (m_room.height < 1) {
        return;
    }
    const int margin = std::min(2, (m_room.height - 1) / 2);
    m_top = std::clamp(m_top, m_cursor + margin + 1 - m_room.height, m_cursor - margin);
    m_top = std::clamp(m_top, 0, std::max(0, height() - m_room.height));
    for (int index = 0; index < m_room.height && m_top + index < height(); ++index) {
        m_table.draw(grid, m_room.row(index), m_rows[row_shown_at(index)], time);
    }
    if (!m_rows.empty()) {
        const Rect row = m_room.row(m_cursor - m_top).inset(-1, 0);
        grid.write(row, "▌", ink::cyan);
        grid.add_attributes(row, Style::selected);
    }
    draw_scrollbar(grid, box, m_top, m_room.height, height());
}

Duration List::until_ages_change(Time time) const {
    // Whole steps of the clock, so that all rows share one repaint.
    Duration step = 20s;
    for (int row = 0; row < height(); ++row) {
        const bool shown = row == m_cursor || (row >= m_top && row < m_top + m_room.height);
        if (const Agent* agent = m_rows[row].agent; agent != nullptr && shown && Duration(time - agent->since) < 1min) {
            step = 1s;
        }
    }
    return m_rows.empty() ? 0ms : step - Duration(time) % step;
}

} // namespace roost::ui
