#pragma once

#include "roost/ui/grid.h"
#include "roost/ui/rows.h"

namespace roost::ui {

/// The list's columns. They are as wide as the whole list needs, so that scrolling does not move them.
class Table {
public:
    Table() = default;
    Table(const std::vector<Row>& rows, Grouping grouping);

    void draw(Grid& grid, Rect within, const Row& row, Time time) const;

private:
    struct Widths {
        int name = 0;
        int project = 0;
        int branch = 0;
        int odd_branch = 0; ///< where there is no room for all branches
        int marks = 0;
        int added = 0;
        int removed = 0;
        int request = 0;
    };

    Widths m_wanted;

    Widths fit(int width) const;
};

} // namespace roost::ui
