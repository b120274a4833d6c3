#include "roost/ui/rows.h"

#include <algorithm>
#include <array>

#include "roost/ui/places.h"

namespace roost::ui {
namespace {

using Members = std::vector<const Agent*>;

enum class Need { pinned, input, review, working, parked, finished };

constexpr std::array<std::pair<const char*, Style>, 6> headings{{{"Pinned", ink::magenta},
                                                                 {"Needs input", ink::yellow},
                                                                 {"Ready for review", ink::green},
                                                                 {"Working", ink::cyan},
                                                                 {"Parked", ink::blue},
                                                                 {"Finished", ink::plain}}};

Need need_of(const Agent& agent) {
    constexpr std::array by_state{Need::working, Need::working, Need::input, Need::review, Need::parked};
    if (agent.pinned) {
        return Need::pinned;
    }
    return store::is_finished(agent.state) ? Need::finished : by_state.at(static_cast<std::size_t>(agent.state));
}

/// The longest wait comes first, and the latest result. The others keep their places as they work.
Time rank(const Agent& agent, Need need) {
    if (need == Need::pinned || need == Need::working) {
        return agent.created;
    }
    return need == Need::input ? agent.since : -agent.since;
}

bool holds_word(std::string_view text, std::string_view lower_word) {
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? char(letter + 'a' - 'A') : letter; };
    return !std::ranges::search(text, lower_word, {}, lower).empty();
}

bool matches_word(const Agent& agent, const std::string& word) {
    // The start of a task says what it is about; a pasted log further down would match anything.
    constexpr std::size_t task_searched = 2000;
    const auto is_request = [&](const store::RequestInsight& request) {
        return ("#" + std::to_string(request.number)).starts_with(word);
    };
    // A state's whole name means that state, whatever the tasks say.
    if (const auto state = store::state_named(word)) {
        return agent.state == *state || holds_word(agent.id, word);
    }
    return holds_word(agent.id, word) || store::name_of(agent.state).starts_with(word) ||
           std::ranges::any_of(agent.insights.requests, is_request) || holds_word(project_name(agent), word) ||
           holds_word(word.contains("/") ? agent.branch : odd_branch(agent), word) ||
           holds_word(std::string_view(agent.task).substr(0, task_searched), word);
}

void add_heading(std::vector<Row>& rows, const std::string& title, Style style, std::size_t members) {
    if (!rows.empty()) {
        rows.emplace_back();
    }
    rows.push_back({.heading = {title, style.with(Style::bold)}, .members = members});
}

std::vector<Row> by_need(const Members& agents) {
    std::map<Need, Members> groups;
    for (const Agent* agent : agents) {
        groups[need_of(*agent)].push_back(agent);
    }
    std::vector<Row> rows;
    for (auto& [need, members] : groups) {
        std::ranges::stable_sort(members, {}, [group = need](const Agent* agent) { return rank(*agent, group); });
        const auto& [title, style] = headings.at(static_cast<std::size_t>(need));
        add_heading(rows, title, style, members.size());
        for (const Agent* agent : members) {
            rows.push_back({.agent = agent});
        }
    }
    return rows;
}

/// One project's agents, each under its parent, or else under the first agent in the same tree.
class Family {
public:
    explicit Family(const Members& oldest_first) {
        // Only an earlier agent can be above another, so a reused name cannot make a loop.
        std::map<std::string, const Agent*> by_id;
        std::map<std::string, const Agent*> by_tree;
        for (const Agent* agent : oldest_first) {
            const std::string host = agent->host.empty() || agent->parent.contains(":") ? "" : agent->host + ":";
            const Agent* parent = by_id[host + agent->parent];
            m_children[parent != nullptr ? parent : by_tree[agent->worktree]].push_back(agent);
            by_id[agent->id] = agent;
            if (!agent->worktree.empty() && by_tree[agent->worktree] == nullptr) {
                by_tree[agent->worktree] = agent;
            }
        }
    }

    void add_rows(std::vector<Row>& rows, const Agent* parent = nullptr, const std::string& indent = {}) {
        const Members& children = m_children[parent];
        for (const Agent* child : children) {
            const bool last = child == children.back();
            rows.push_back({.agent = child, .branches = parent != nullptr ? indent + (last ? "╰ " : "├ ") : ""});
            add_rows(rows, child, parent != nullptr ? indent + (last ? "  " : "│ ") : "");
        }
    }

private:
    std::map<const Agent*, Members> m_children;
};

std::vector<Row> by_project(Members agents) {
    std::ranges::stable_sort(agents, {}, &Agent::created);
    std::map<std::string, Members> groups;
    for (const Agent* agent : agents) {
        groups[show_place(place_of(*agent))].push_back(agent);
    }
    std::vector<Row> rows;
    for (const auto& [path, members] : groups) {
        add_heading(rows, path, ink::blue, members.size());
        Family(members).add_rows(rows);
    }
    return rows;
}

} // namespace

bool matches(const Agent& agent, std::string_view filter) {
    return std::ranges::all_of(split(to_lower(filter), ' '),
                               [&](const std::string& word) { return word.empty() || matches_word(agent, word); });
}

std::vector<Row> arrange(const Agents& agents, Grouping grouping, std::string_view filter) {
    Members shown;
    for (const auto& [id, agent] : agents) {
        if (matches(agent, filter)) {
            shown.push_back(&agent);
        }
    }
    return grouping == Grouping::need ? by_need(shown) : by_project(std::move(shown));
}

} // namespace roost::ui
