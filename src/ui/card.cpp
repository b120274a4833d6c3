#include "roost/ui/card.h"

#include <algorithm>
#include <array>

#include "roost/ui/characters.h"
#include "roost/ui/widgets.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

constexpr std::array tab_names{"pane", "conversation", "diff", "checkpoints", "requests"};

std::vector<Tab> tabs_of(const Agent& agent) {
    std::vector<Tab> tabs{Tab::conversation};
    if (store::is_live(agent.state) && agent.host.empty()) {
        tabs.insert(tabs.begin(), Tab::pane);
    }
    if (!agent.project.empty()) {
        tabs.insert(tabs.end(), {Tab::diff, Tab::checkpoints, Tab::requests});
    }
    return tabs;
}

/// Those that fit.
Line facts_of(const Agent& agent, int width, Time time) {
    const store::Insights& insights = agent.insights;
    Line line{{formatted("{} {}", store::name_of(agent.state), format_age(time - agent.since)),
               state_glyph(agent.state).style}};
    const auto add = [&](bool applies, const Line& fact) {
        if (applies && width_of(fact) > 0 && width_of(line) + width_of(fact) + 3 <= width) {
            line.push_back({" · ", ink::faint});
            line.insert(line.end(), fact.begin(), fact.end());
        }
    };
    add(agent.pinned, {{"pinned", ink::magenta}});
    add(true, {{agent.branch.empty() ? printable(show_path(agent.dir)) : agent.branch, ink::blue}});
    add(true, line_counts(insights.added, insights.removed));
    add(insights.dirty, {{"uncommitted", ink::yellow}});
    add(insights.ahead > 0, {{formatted("{} ahead", insights.ahead), ink::faint}});
    add(insights.behind > 0, {{formatted("{} behind", insights.behind), ink::faint}});
    add(true, {{std::string(trim(agent.agent + " " + agent.model)), ink::faint}});
    add(agent.port != 0, {{formatted("port {}", agent.port), ink::faint}});
    return line;
}

/// Returns the room that is left for the page. A question comes before all else that wants it.
Rect draw_summary(Grid& grid, Rect room, const Agent& agent, Time time) {
    const Lines attention = attention_lines(agent, room.width);
    const int asked = std::min(static_cast<int>(attention.size()), room.height);
    if (room.height - asked >= 6) {
        if (!agent.task.empty()) {
            grid.write(room, one_line(agent.task, std::max(room.width, 0)));
            room = room.below(1);
        }
        grid.write_cut(room, facts_of(agent, room.width, time));
        room = room.below(1);
    }
    grid.write_lines(room, attention);
    return room.below(asked);
}

} // namespace

Tab Card::tab(const Agent& agent) const {
    const std::vector<Tab> tabs = tabs_of(agent);
    return std::ranges::count(tabs, m_tab) > 0 ? m_tab : tabs.front();
}

void Card::cycle(const Agent& agent, int direction) {
    const std::vector<Tab> tabs = tabs_of(agent);
    const auto index =
        (std::ranges::find(tabs, tab(agent)) - tabs.begin() + direction + std::ssize(tabs)) % std::ssize(tabs);
    m_tab = index == 0 ? Tab::pane : tabs[index];
}

void Card::choose_at(Point point) {
    for (const auto& [label, tab] : m_labels) {
        m_tab = label.holds(point) ? tab : m_tab;
    }
}

void Card::reset() {
    set_content({});
    m_page = {};
    m_top.reset();
    m_item.reset();
}

void Card::set_content(Content content) {
    m_content = std::move(content);
    m_width = 0;
}

int Card::top() const {
    return std::min(m_top.value_or(m_page.from_end ? last_top() : 0), last_top());
}

int Card::item() const {
    const int last = static_cast<int>(m_page.items.size()) - 1;
    return std::min(m_item.value_or(m_page.from_end ? last : 0), last);
}

void Card::scroll(int lines) {
    if (!m_page.items.empty()) {
        m_item = std::clamp(item() + lines, 0, static_cast<int>(m_page.items.size()) - 1);
        return;
    }
    m_top = std::clamp(top() + lines, 0, last_top());
    if (m_page.from_end && m_top == last_top()) {
        m_top.reset(); // follow what comes
    }
}

void Card::jump(const std::vector<int>& places, int direction) {
    if (direction > 0) {
        const auto next = std::ranges::upper_bound(places, top());
        scroll(next != places.end() ? *next - top() : 0);
    } else {
        const auto next = std::ranges::lower_bound(places, top());
        scroll((next != places.begin() ? next[-1] : 0) - top());
    }
}

std::string Card::chosen() const {
    return m_page.items.empty() ? "" : m_page.values[item()];
}

/// On a rule across the box. Where they do not all fit, only the one on show is named.
void Card::draw_tabs(Grid& grid, Rect rule, const Agent& agent) {
    constexpr int all_names = 54;
    int x = rule.x + 2;
    for (const Tab each : tabs_of(agent)) {
        const bool current = each == tab(agent);
        if (current || rule.width >= all_names) {
            const std::string name = tab_names.at(static_cast<std::size_t>(each));
            const Line label{{" "}, {name, current ? ink::accent.with(Style::underline) : ink::faint}, {" "}};
            const int end = grid.write({x, rule.y, rule.right() - 1 - x, 1}, label);
            m_labels.push_back({{x, rule.y, end - x, 1}, each});
            x = end;
        }
    }
}

void Card::draw_page(Grid& grid, Rect room) {
    if (m_content && m_width != room.width) {
        m_page = m_content(room.width);
        m_width = room.width;
    }
    m_rows = std::max(room.height, 1);
    const int chosen_line = m_page.items.empty() ? -1 : m_page.items[item()];
    if (chosen_line >= 0) {
        m_top = std::clamp(top(), chosen_line + 1 - m_rows, chosen_line);
    }
    grid.write_lines(room, m_page.lines, top());
    if (chosen_line >= 0) {
        grid.add_attributes(room.row(chosen_line - top()).inset(-1, 0), Style::selected);
    }
    // The name of the file stays in sight while its hunks scroll.
    if (const auto next = std::ranges::upper_bound(m_page.sections, top()); next != m_page.sections.begin()) {
        grid.fill(room.row(0), " ");
        grid.write(room, m_page.lines[next[-1]]);
    }
    if (m_top || !m_page.from_end) {
        draw_scrollbar(grid, room.inset(-2, -1), top(), m_rows, static_cast<int>(m_page.lines.size()));
    }
}

void Card::draw(Grid& grid, Rect box, const Agent& agent, Time time) {
    const Style border = agent.state == store::State::waiting ? ink::yellow : ink::faint;
    const Line title{state_glyph(agent.state), {" " + agent.id, ink::strong}};
    const Rect room = draw_summary(grid, draw_frame(grid, box, title, border), agent, time);
    m_labels.clear();
    if (room.height >= 2) {
        const Rect rule = room.row(0).inset(-2, 0);
        grid.fill(rule, "─", border);
        grid.write(rule, "├", border);
        grid.write_right(rule, {{"┤", border}});
        draw_tabs(grid, rule, agent);
        draw_page(grid, room.below(1));
    }
}

} // namespace roost::ui
