#include "roost/ui/board.h"

#include <algorithm>

#include "roost/ui/characters.h"
#include "roost/util/format.h"

namespace roost::ui {
namespace {

using store::State;

constexpr int side_by_side_width = 150;
constexpr int least_height_for_both = 15;

/// How many agents are in each state, the most pressing first; with `words`, by name.
Line state_counts(const Agents& agents, bool words) {
    std::map<State, int> counts;
    for (const auto& [id, agent] : agents) {
        ++counts[agent.state == State::starting ? State::working : agent.state];
    }
    Line line;
    for (const State state :
         {State::waiting, State::idle, State::working, State::parked, State::failed, State::done, State::stopped}) {
        if (const Span glyph = state_glyph(state); counts[state] > 0) {
            line.push_back({formatted("{}{} {}", words ? "   " : "  ", glyph.text, counts[state]), glyph.style});
            line.push_back({words ? formatted(" {}", store::name_of(state)) : "", ink::faint});
        }
    }
    return line;
}

void draw_centred(Grid& grid, Rect room, const Lines& lines) {
    int widest = 0;
    for (const Line& line : lines) {
        widest = std::max(widest, width_of(line));
    }
    const int above = std::max(0, room.height - static_cast<int>(lines.size())) / 2;
    grid.write_lines(room.inset(std::max(0, room.width - widest) / 2, 0).below(above), lines);
}

Lines welcome() {
    return {{{"No agents yet.", ink::strong}}, {}, {{"Press "}, {"n", ink::accent}, {" and type a task,"}},
            {{"or in a repository run"}},      {}, {{"roost new \"fix the login bug\"", ink::cyan}}};
}

/// Returns the room that is left above it.
Rect draw_entry(Grid& grid, Rect room, Entry& entry) {
    const int rows = std::clamp(entry.editor.rows_needed(room.width - 6), 1, std::max(1, room.height / 3));
    room.height -= rows + 2;
    const Rect box{room.x, room.bottom(), room.width, rows + 2};
    const Rect inside = draw_frame(grid, box, {{entry.title, ink::strong}}, ink::blue);
    grid.write(inside, "❯", ink::accent);
    entry.editor.draw(grid, {inside.x + 2, inside.y, inside.width - 2, inside.height}, entry.placeholder);
    return room;
}

void draw_dialog(Grid& grid, Rect room, Dialog& dialog) {
    grid.add_attributes(room, Style::dim);
    const int width = std::min(room.width, dialog.widest);
    const Lines lines = dialog.content(width - 4).lines;
    const int total = static_cast<int>(lines.size());
    const int padding = total + 4 <= room.height ? 1 : 0;
    const int height = std::min(room.height, total + 2 + 2 * padding);
    const Rect box{room.x + (room.width - width) / 2, room.y + (room.height - height) / 3, width, height};
    const Rect inside = draw_frame(grid, box, {{dialog.title, ink::strong}}, dialog.border).inset(0, padding);
    dialog.top = std::clamp(dialog.top, 0, std::max(0, total - inside.height));
    grid.write_lines(inside, lines, dialog.top);
    draw_scrollbar(grid, box, dialog.top, inside.height, total);
    if (dialog.on_confirm) {
        Line keys = hint_line({{" y", dialog.verb}, {"n", "cancel "}}, inside.width);
        grid.write_right(box.row(height - 1).inset(2, 0), keys);
    }
}

std::vector<Hint> hints_of(const Entry& entry) {
    std::vector<Hint> hints{{"enter", "send"}, {"esc", "cancel"}, {"ctrl-g", "editor"}, {"alt-enter", "new line"}};
    if (entry.on_tab) {
        hints[0].label = "start";
        hints.insert(hints.begin() + 2, {"tab", "project"});
    }
    return hints;
}

std::vector<Hint> hints_of(const Dialog& dialog) {
    if (dialog.on_confirm) {
        return {{"y", dialog.verb}, {"n", "cancel"}, {"j k", "scroll"}};
    }
    return {{"esc", "close"}, {"j k", "scroll"}};
}

} // namespace

void Board::draw_header(Grid& grid, Rect row) const {
    Line status;
    if (loaded && !connected) {
        status = {{"reconnecting…", ink::red}};
    } else if (!running.empty()) {
        const std::string others = running.size() > 1 ? formatted(" +{}", running.size() - 1) : "";
        status = {{formatted("◌ {}…{}", running.back(), others), ink::cyan}};
    }
    const int start = grid.write(row, " roost ", ink::accent.with(Style::reverse));
    Rect rest{start, row.y, row.right() - start, 1};
    rest.width = grid.write_right(rest.inset(1, 0), status) - start;
    const Line counts = state_counts(m_agents, true);
    grid.write(rest, width_of(counts) < rest.width ? counts : state_counts(m_agents, false));
}

Line Board::list_title() const {
    Line title{{"Agents", ink::strong}, {grouping == Grouping::need ? " by need" : " by project", ink::faint}};
    if (!filter.text().empty()) {
        title.push_back({" /" + filter.text(), ink::yellow});
    }
    return title;
}

void Board::draw_body(Grid& grid, Rect room, Time time) {
    const Agent* agent = list.selected();
    Rect list_box = room;
    m_card_box = {};
    const bool replying = entry && !entry->subjects.empty();
    if (agent != nullptr && (zoomed || (replying && room.height < least_height_for_both))) {
        m_card_box = std::exchange(list_box, {});
    } else if (agent != nullptr && room.width >= side_by_side_width) {
        list_box.width = std::min(room.width * 56 / 100, 130);
        m_card_box = {list_box.right(), room.y, room.width - list_box.width, room.height};
    } else if (agent != nullptr && room.height >= least_height_for_both) {
        // With room to spare, so that the card holds still as groups come and go.
        const int wanted = static_cast<int>(m_agents.size()) + 7;
        list_box.height = std::min(std::max(wanted, list.height() + 2), room.height / 2);
        m_card_box = room.below(list_box.height);
    }
    list.draw(grid, list_box, list_title(), time);
    if (m_card_box.height > 0) {
        card.draw(grid, m_card_box, *agent, time);
    } else if (agent == nullptr && !m_agents.empty()) {
        draw_centred(grid, room.inset(2, 1), {{{"No agent matches.", ink::faint}}});
    } else if (agent == nullptr && loaded) {
        draw_centred(grid, room.inset(2, 1), welcome());
    } else if (agent == nullptr) {
        draw_centred(grid, room.inset(2, 1), {{{"Connecting…", ink::faint}}});
    }
}

void Board::draw_footer(Grid& grid, Rect row, const std::vector<Hint>& hints) {
    if (filtering) {
        const Line keys = hint_line({{"enter", "keep"}, {"esc", "clear"}}, row.width - 36);
        const int end = grid.write_right(row, keys);
        grid.write(row, "/", ink::accent);
        filter.draw(grid, {row.x + 1, row.y, end - row.x - 2, 1}, "name, task, #12 or state");
    } else if (!message.text.empty() && dialog() == nullptr) {
        grid.write_cut(row, {message});
    } else if (entry || dialog() != nullptr) {
        grid.write(row, hint_line(entry ? hints_of(*entry) : hints_of(*dialog()), row.width));
    } else {
        const int end = grid.write_right(row, hint_line({{"?", "keys"}, {"q", "quit"}}, row.width / 4));
        grid.write(row, hint_line(hints, end - row.x - 2));
    }
}

void Board::draw(Grid& grid, const std::vector<Hint>& hints, Time time) {
    const Rect all = grid.area();
    Rect body = all.inset(0, 1);
    draw_header(grid, all.row(0).inset(1, 0));
    if (entry) {
        body = draw_entry(grid, body, *entry);
    }
    draw_body(grid, body, time);
    if (Dialog* shown = dialog()) {
        draw_dialog(grid, body, *shown);
    }
    draw_footer(grid, all.row(all.height - 1).inset(1, 0), hints);
}

} // namespace roost::ui
