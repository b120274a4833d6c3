#include "roost/ui/table.h"

#include <algorithm>
#include <set>
#include <utility>

#include "roost/ui/characters.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

constexpr int gap = 2;
constexpr int glyph_width = 2;
constexpr int age_width = 4;

/// At most five cells, with its sign.
std::string short_count(char sign, std::int64_t count) {
    if (count == 0) {
        return "";
    }
    return count < 10'000 ? formatted("{}{}", sign, count)
                          : formatted("{}{}k", sign, std::min<std::int64_t>(count / 1000, 999));
}

Line name_of(const Row& row) {
    const Agent& agent = *row.agent;
    const bool present = store::is_live(agent.state) && agent.stale_since == 0;
    return {{row.branches, ink::faint}, {agent.id, present ? ink::strong : ink::plain}};
}

Line marks_of(const Agent& agent) {
    return {{agent.insights.dirty ? "±" : " ", ink::yellow}, {agent.insights.conflicts.empty() ? "" : "▲", ink::red}};
}

Line request_of(const Agent& agent) {
    return agent.insights.requests.empty() ? Line{} : Line{request_badge(agent.insights.requests.front())};
}

void draw_heading(Grid& grid, Rect within, const Row& row) {
    grid.write_cut(within, {row.heading, {formatted(" {}", row.members), ink::faint}});
}

} // namespace

Table::Table(const std::vector<Row>& rows, Grouping grouping) {
    const auto widen = [](int& column, int width, int widest = 12) {
        column = std::max(column, std::min(width, widest));
    };
    std::set<std::string> projects;
    for (const Row& row : rows) {
        if (const Agent* agent = row.agent) {
            const store::Insights& insights = agent->insights;
            widen(m_wanted.name, width_of(row.branches) + width_of(agent->id), 40);
            widen(m_wanted.project, width_of(*projects.insert(project_name(*agent)).first), 16);
            widen(m_wanted.branch, width_of(agent->branch), 26);
            widen(m_wanted.odd_branch, width_of(odd_branch(*agent)), 16);
            widen(m_wanted.marks, insights.conflicts.empty() ? int(insights.dirty) : 2);
            widen(m_wanted.added, width_of(short_count('+', insights.added)));
            widen(m_wanted.removed, width_of(short_count('-', insights.removed)));
            widen(m_wanted.request, width_of(request_of(*agent)));
        }
    }
    if (grouping == Grouping::project || projects.size() < 2) {
        m_wanted.project = 0;
    }
}

/// Columns are let in by importance, for as long as enough is left to say what each agent is doing.
Table::Widths Table::fit(int width) const {
    Widths widths{.name = std::min(m_wanted.name, std::max(14, width * 3 / 10))};
    int left = width - glyph_width - widths.name - gap - age_width;
    const auto admit = [&](int cells, int kept_for_activity) {
        const bool fits = cells > 0 && left - cells - gap >= kept_for_activity;
        left -= fits ? cells + gap : 0;
        return fits ? cells : 0;
    };
    widths.marks = admit(m_wanted.marks, 10);
    if (admit(m_wanted.added + m_wanted.removed + (m_wanted.removed > 0 ? 1 : 0), 16) > 0) {
        widths.added = m_wanted.added;
        widths.removed = m_wanted.removed;
    }
    widths.request = admit(m_wanted.request, 16);
    widths.project = admit(m_wanted.project, 26);
    widths.branch = admit(m_wanted.branch, 26);
    widths.odd_branch = widths.branch > 0 ? 0 : admit(m_wanted.odd_branch, 20);
    return widths;
}

void Table::draw(Grid& grid, Rect within, const Row& row, Time time) const {
    if (row.agent == nullptr) {
        return row.members > 0 ? draw_heading(grid, within, row) : void();
    }
    const Agent& agent = *row.agent;
    const Widths widths = fit(within.width);
    int x = within.x;
    const auto column = [&](int width, int space = gap) {
        return Rect{std::exchange(x, x + (width > 0 ? width + space : 0)), within.y, width, 1};
    };
    const Span glyph = state_glyph(agent.state);
    grid.write(column(1, 1), glyph.text, agent.stale_since == 0 ? glyph.style : ink::faint);
    grid.write_cut(column(widths.name), name_of(row));
    grid.write_cut(column(widths.project), {{project_name(agent), ink::blue}});
    grid.write_cut(column(widths.branch), {{agent.branch, ink::faint}});
    grid.write_cut(column(widths.odd_branch), {{odd_branch(agent), ink::faint}});
    grid.write(column(widths.marks, 1), marks_of(agent));
    grid.write_right(column(widths.added, widths.removed > 0 ? 1 : gap),
                     {{short_count('+', agent.insights.added), ink::green}});
    grid.write(column(widths.removed), short_count('-', agent.insights.removed), ink::red);
    grid.write(column(widths.request), request_of(agent));
    const Rect rest = column(within.right() - age_width - x);
    grid.write(rest, {activity(agent, rest.width)});
    grid.write_right(within, {{format_age(time - agent.since), ink::faint}});
}

} // namespace roost::ui
