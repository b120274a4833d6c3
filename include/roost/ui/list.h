#pragma once

#include "roost/ui/table.h"

namespace roost::ui {

/// The rows, with a cursor that stays on its agent as they move.
class List {
public:
    /// Call it after every change to the agents: the rows point into them.
    void update(const Agents& agents, Grouping grouping, std::string_view filter);

    const Agent* selected() const;
    int height() const { return static_cast<int>(m_rows.size()); }
    int page() const { return std::max(1, m_room.height - 2); }

    void select(const std::string& id);
    void move(int agents);
    void move_to_group(int direction);

    /// Goes on to the next agent that waits, round the end. False if there is none.
    bool move_to_waiting();

    /// False if no agent is there.
    bool select_at(Point point);

    void draw(Grid& grid, Rect box, const Line& title, Time time);

    /// How long until the ages on show are due to be drawn again; zero if none is on show.
    Duration until_ages_change(Time time) const;

private:
    std::vector<Row> m_rows;
    Table m_table;
    std::string m_id;
    int m_cursor = 0;
    int m_top = 0;
    Rect m_room;

    void place(int row);
    std::optional<int> agent_from(int row, int direction) const;
    int heading_above(int row) const;
    int row_shown_at(int index) const;
};

} // namespace roost::ui
