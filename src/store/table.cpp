#include "roost/store/table.h"

#include <algorithm>
#include <array>

#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::store {
namespace {

using Row = std::vector<Cell>;

constexpr std::size_t widest_headline = 120;

std::string last_part(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

Cell tree_cell(const AgentView& agent) {
    std::string label =
        agent.kind == "worktree" ? agent.branch : (agent.kind == "main" ? "(main checkout)" : "(folder)");
    label += label.empty() ? "(detached)" : "";
    label += agent.managed ? "" : " (unmanaged)";
    label += agent.insights.dirty ? " *" : "";
    const bool clashes = !agent.insights.conflicts.empty();
    return {label + (clashes ? " ! conflict" : ""), clashes ? Colour::red : Colour::plain};
}

Row row_of(const AgentView& agent, std::size_t depth, Time time) {
    const auto& requests = agent.insights.requests;
    std::string state(name_of(agent.state));
    state += agent.state == State::failed && agent.exit ? formatted(" ({})", *agent.exit) : "";
    state += agent.pinned ? ", pinned" : "";
    state += agent.stale_since != 0 ? ", stale " + format_age(time - agent.stale_since) : "";
    std::string indent;
    for (std::size_t level = 1; level <= depth; ++level) {
        indent += level == depth ? "└ " : "· ";
    }
    return {{indent + agent.id, Colour::bold},
            {state, agent.stale_since != 0 ? Colour::dim : colour_of(agent.state)},
            {format_age(time - agent.since), Colour::dim},
            {last_part(agent.project.empty() ? agent.dir : agent.project)},
            tree_cell(agent),
            {requests.empty() ? "" : formatted("#{} {}", requests[0].number, requests[0].standing), Colour::magenta},
            {one_line(headline(agent), widest_headline)}};
}

} // namespace

Colour colour_of(State state) {
    constexpr std::array colours{Colour::cyan, Colour::cyan,  Colour::yellow, Colour::green,
                                 Colour::blue, Colour::green, Colour::red,    Colour::dim};
    return colours.at(static_cast<std::size_t>(state));
}

std::vector<Row> agent_table(const std::vector<const AgentView*>& agents, Time time) {
    std::vector<Row> rows(1);
    for (const char* title : {"ID", "STATE", "FOR", "PROJECT", "TREE", "PR", "LATEST"}) {
        rows[0].push_back({title, Colour::dim});
    }
    // A parent is older than its children, which also rules out a cycle through a reused name.
    std::map<std::string_view, const AgentView*> earlier;
    std::multimap<const AgentView*, const AgentView*> children;
    for (const AgentView* agent : agents) {
        children.emplace(earlier[agent->parent], agent);
        earlier[agent->id] = agent;
    }
    const auto add = [&](this const auto& add_below, const AgentView* parent, std::size_t depth) -> void {
        for (auto [child, end] = children.equal_range(parent); child != end; ++child) {
            rows.push_back(row_of(*child->second, depth, time));
            add_below(child->second, depth + 1);
        }
    };
    add(nullptr, 0);
    constexpr std::size_t request_column = 5;
    if (std::ranges::all_of(agents, [](const AgentView* agent) { return agent->insights.requests.empty(); })) {
        for (Row& row : rows) {
            row.erase(row.begin() + request_column);
        }
    }
    return rows;
}

} // namespace roost::store
