#include "roost/remote/rows.h"

#include "roost/util/json.h"
#include "roost/util/unicode.h"

namespace roost::remote {
namespace {

constexpr std::size_t max_prose = 4000;
constexpr std::size_t max_name = 1000;
constexpr std::size_t max_items = 20;

void bound_prose(std::string& text) {
    if (text.size() > max_prose) {
        std::size_t end = max_prose - std::string_view("…").size();
        while (end > 0 && (text[end] & 0xc0) == 0x80) {
            --end; // not in the middle of a character
        }
        text = text.substr(0, end) + "…";
    }
    text = printable(text);
}

void bound_name(std::string& text) {
    text = replace_all(printable(text.substr(0, max_name)), "\n", " ");
}

template <class Item>
std::vector<Item>& shortened(std::vector<Item>& items) {
    items.resize(std::min(items.size(), max_items));
    return items;
}

} // namespace

store::AgentView bounded(store::AgentView view) {
    for (std::string* text : {&view.task, &view.evidence, &view.summary, &view.question, &view.error, &view.caveat}) {
        bound_prose(*text);
    }
    for (std::string* text : {&view.agent, &view.model, &view.kind, &view.project, &view.dir, &view.worktree,
                              &view.branch, &view.base, &view.conversation, &view.record}) {
        bound_name(*text);
    }
    std::ranges::for_each(shortened(view.choices), bound_name);
    std::ranges::for_each(shortened(view.insights.conflicts), bound_name);
    for (store::RequestInsight& request : shortened(view.insights.requests)) {
        for (std::string* text : {&request.standing, &request.title, &request.url}) {
            bound_name(*text);
        }
    }
    // They would name a pane of the wrong machine.
    view.socket.clear();
    view.pane.clear();
    return view;
}

std::optional<store::AgentView> import_row(const std::string& host, const Json& row) {
    store::AgentView view;
    try {
        view = bounded(row.get<store::AgentView>());
    } catch (const std::exception&) {
        return std::nullopt;
    }
    if (!store::is_valid_id(view.id) || !view.host.empty()) {
        return std::nullopt;
    }
    view.host = host;
    view.id = host + ":" + view.id;
    view.parent = store::is_valid_id(view.parent) ? host + ":" + view.parent : "";
    view.stale_since = 0;
    return view;
}

} // namespace roost::remote
