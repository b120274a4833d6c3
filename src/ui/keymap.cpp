// One table gives each key its action, its line under `?` and its hint on the bottom line.

#include "roost/ui/keymap.h"

#include <algorithm>
#include <variant>

#include "roost/ui/characters.h"
#include "roost/util/format.h"

namespace roost::ui {
namespace {

using store::State;

/// Which agents a key is for, and what to say of the others.
struct Scope {
    bool (*holds)(const Agent&) = nullptr;
    std::string_view otherwise;
};

constexpr Scope fleet;
constexpr Scope any{[](const Agent&) { return true; }};
constexpr Scope live{[](const Agent& agent) { return store::is_live(agent.state); }, "has no process"};
constexpr Scope unfinished{[](const Agent& agent) { return !store::is_finished(agent.state); },
                           "has ended; p resumes it"};
constexpr Scope asking{[](const Agent& agent) { return agent.state == State::waiting; }, "is not asking anything"};
constexpr Scope not_asking{[](const Agent& agent) { return agent.state != State::waiting; }};
constexpr Scope choosing{[](const Agent& agent) { return agent.state == State::waiting && !agent.choices.empty(); },
                         "offers no choices"};
constexpr Scope busy{[](const Agent& agent) { return agent.state <= State::waiting; }, "is not in a turn"};
constexpr Scope idle{[](const Agent& agent) { return agent.state == State::idle; }, "is not idle"};
constexpr Scope resting{[](const Agent& agent) { return !store::is_live(agent.state); }};
constexpr Scope in_git{[](const Agent& agent) { return !agent.project.empty(); }, "is not in a repository"};
constexpr Scope settled_tree{[](const Agent& agent) { return !agent.worktree.empty() && agent.state > State::waiting; },
                             "needs a tree of its own, and must not be in a turn"};
constexpr Scope requested{[](const Agent& agent) { return !agent.insights.requests.empty(); }, "has no pull request"};

using Action = std::variant<void (Operations::*)(const Agent&), void (Operations::*)(), void (*)(Controls&, int index)>;

struct Binding {
    std::string_view keys;  ///< between spaces. The action hears which one was pressed
    std::string_view shown; ///< empty: as `keys`
    std::string_view help;  ///< empty: another row speaks for it
    std::string_view hint;  ///< empty: never on the bottom line
    Scope scope;
    Action action;
};

struct Section {
    std::string_view title;
    std::vector<Binding> bindings;
};

/// Keys that move come in pairs: forward, then back.
int direction(int index) {
    return index % 2 == 0 ? 1 : -1;
}

void choose(Controls& controls, int index) {
    const Agent& agent = *controls.board.list.selected();
    if (controls.board.card_box().height == 0) {
        controls.board.zoomed = true; // nobody should pick a choice unseen
    } else if (index < std::ssize(agent.choices)) {
        controls.operations.answer(agent, std::to_string(index + 1));
    }
}

void regroup(Controls& controls, int) {
    Board& board = controls.board;
    board.grouping = board.grouping == Grouping::need ? Grouping::project : Grouping::need;
    board.rearrange();
}

void toggle_diff(Controls& controls, int) {
    Board& board = controls.board;
    board.card.choose(board.card.tab(*board.list.selected()) == Tab::diff ? Tab::pane : Tab::diff);
    board.zoomed = board.zoomed || board.card_box().height == 0;
}

void go_back(Controls& controls, int) {
    Board& board = controls.board;
    if (board.zoomed) {
        board.zoomed = false;
    } else if (!board.filter.text().empty()) {
        board.filter.set_text("");
        board.rearrange();
    } else if (controls.popup) {
        controls.operations.quit();
    }
}

void next_waiting(Controls& controls, int) {
    if (!controls.board.list.move_to_waiting()) {
        controls.operations.report("No agent is waiting.");
    }
}

void show_keys(Controls& controls, int) {
    controls.board.dialogs.push_back(
        std::make_shared<Dialog>(Dialog{.title = "Keys", .content = keys_page, .widest = 92}));
}

// clang-format off
const std::vector<Section>& sections() {
    static const std::vector<Section> all{
        {"Talk", {
            {"enter", "", "attach, resuming it if parked", "attach", unfinished, &Operations::attach},
            {"1 2 3 4 5 6 7 8 9", "1-9", "pick a choice of its question", "choose", choosing, choose},
            {"a r", "a", "answer its question in words", "answer", asking, &Operations::reply},
            {"r", "", "reply with its next turn", "reply", not_asking, &Operations::reply},
            {"i", "", "interrupt its turn", "interrupt", busy, &Operations::interrupt},
            {"n", "", "start a new agent", "new", fleet, &Operations::start}}},
        {"Review", {
            {"d", "", "show or hide the diff", "diff", in_git, toggle_diff},
            {"D", "", "open the diff viewer", "", in_git, &Operations::open_diff},
            {"o", "", "open the request in a browser", "open", requested, &Operations::open_request},
            {"L", "", "land on the main branch", "land", settled_tree, &Operations::land},
            {"R", "", "rewind to a checkpoint", "", settled_tree, &Operations::rewind}}},
        {"Tidy", {
            {"p", "", "park, or resume", "park", idle, &Operations::park},
            {"p", "", "", "resume", resting, &Operations::resume},
            {"P", "", "park all idle agents", "", fleet, &Operations::park_idle},
            {"*", "", "pin, or unpin", "", any, &Operations::toggle_pin},
            {"x", "", "kill its process", "kill", live, &Operations::kill},
            {"X", "", "stop it and remove its tree", "", any, &Operations::stop},
            {"s", "", "sweep landed work", "", fleet, &Operations::sweep},
            {"c", "", "clear finished agents", "", fleet, &Operations::clear},
            {"u", "", "undo the last removal", "", fleet, &Operations::undo}}},
        {"List", {
            {"j k down up", "j k", "down, up", "", fleet, [](Controls& c, int i) { c.board.list.move(direction(i)); }},
            {"pagedown pageup", "pgdn pgup", "a page down, up", "", fleet,
             [](Controls& c, int i) { c.board.list.move(direction(i) * c.board.list.page()); }},
            {"G g end home", "G g", "last, first", "", fleet,
             [](Controls& c, int i) { c.board.list.move(direction(i) * c.board.list.height()); }},
            {"] [", "", "next, previous group", "", fleet,
             [](Controls& c, int i) { c.board.list.move_to_group(direction(i)); }},
            {"w", "", "next waiting agent", "", fleet, next_waiting},
            {"/", "", "filter by name, task, #12, state", "filter", any, [](Controls& c, int) { c.board.filtering = true; }},
            {"/", "", "", "", fleet, [](Controls& c, int) { c.board.filtering = true; }},
            {"v", "", "group by need or by project", "group", any, regroup}}},
        {"Card", {
            {"tab shift-tab l h right left", "tab l h", "next, previous page", "page", any,
             [](Controls& c, int i) { c.board.card.cycle(*c.board.list.selected(), direction(i)); }},
            {"J K", "", "scroll, or choose an item", "", any, [](Controls& c, int i) { c.board.card.scroll(direction(i)); }},
            {"ctrl-d ctrl-u", "^d ^u", "half a page down, up", "", any,
             [](Controls& c, int i) { c.board.card.scroll_pages(direction(i)); }},
            {"} {", "", "next, previous file", "", any, [](Controls& c, int i) { c.board.card.jump_to_file(direction(i)); }},
            {". ,", "", "next, previous hunk", "", any, [](Controls& c, int i) { c.board.card.jump_to_hunk(direction(i)); }},
            {"z", "", "fill the screen with the card", "zoom", any, [](Controls& c, int) { c.board.zoomed ^= true; }}}},
        {"Other", {
            {"?", "", "these keys", "", fleet, show_keys},
            {"esc", "", "leave the zoom, filter or popup", "", fleet, go_back},
            {"q ctrl-c", "q", "quit", "", fleet, &Operations::quit}}}};
    return all;
}
// clang-format on

bool applies(const Binding& binding, const Agent* agent) {
    return binding.scope.holds == nullptr || (agent != nullptr && binding.scope.holds(*agent));
}

std::string label_of(const Binding& binding) {
    return std::string(binding.shown.empty() ? binding.keys : binding.shown);
}

void act(const Action& action, Controls& controls, int index) {
    if (const auto* on_agent = std::get_if<0>(&action)) {
        (controls.operations.**on_agent)(*controls.board.list.selected());
    } else if (const auto* on_fleet = std::get_if<1>(&action)) {
        (controls.operations.**on_fleet)();
    } else {
        std::get<2>(action)(controls, index);
    }
}

Lines section_lines(std::span<const Section> some, int width) {
    constexpr int label_width = 10;
    Lines lines;
    for (const Section& section : some) {
        lines.resize(lines.size() + (lines.empty() ? 0 : 1));
        lines.push_back({{std::string(section.title), ink::strong}});
        for (const Binding& binding : section.bindings) {
            if (binding.help.empty()) {
                continue;
            }
            std::string label(label_of(binding));
            for (const std::string_view row : wrap(binding.help, std::max(width - label_width, 1))) {
                lines.push_back(
                    {{formatted("{:<{}}", std::exchange(label, ""), label_width), ink::accent}, {std::string(row)}});
            }
        }
    }
    return lines;
}

} // namespace

void press(Controls& controls, const Input& input) {
    const Agent* agent = controls.board.list.selected();
    std::string_view excuse;
    for (const Section& section : sections()) {
        for (const Binding& binding : section.bindings) {
            const Strings keys = split(binding.keys, ' ');
            const auto key = std::ranges::find_if(keys, [&](const std::string& name) { return input.is(name); });
            if (key != keys.end() && applies(binding, agent)) {
                return act(binding.action, controls, static_cast<int>(key - keys.begin()));
            }
            excuse = key != keys.end() && excuse.empty() ? binding.scope.otherwise : excuse;
        }
    }
    if (agent != nullptr && !excuse.empty()) {
        controls.operations.report(formatted("{} {}.", agent->id, excuse), ink::yellow);
    }
}

std::vector<Hint> key_hints(const Board& board) {
    const Agent* agent = board.list.selected();
    const Tab tab = agent != nullptr ? board.card.tab(*agent) : Tab::pane;
    std::vector<Hint> hints;
    if (tab == Tab::diff) {
        hints = {{"J K", "scroll"}, {"} {", "file"}, {". ,", "hunk"}, {"D", "viewer"}};
    } else if (tab == Tab::checkpoints) {
        hints = {{"J K", "choose"}, {"R", "rewind"}};
    }
    if (board.zoomed || !board.filter.text().empty()) {
        hints.push_back({"esc", board.zoomed ? "back" : "clear filter"});
    }
    for (const Section& section : sections()) {
        for (const Binding& binding : section.bindings) {
            if (!binding.hint.empty() && applies(binding, agent)) {
                hints.push_back({split(label_of(binding), ' ').front(), std::string(binding.hint)});
            }
        }
    }
    return hints;
}

Page keys_page(int width) {
    constexpr int column = 44;
    const std::span all(sections());
    if (width < 2 * column - 2) {
        return {section_lines(all, width)};
    }
    Lines lines = section_lines(all.first(all.size() / 2), column);
    const Lines right = section_lines(all.subspan(all.size() / 2), width - column);
    lines.resize(std::max(lines.size(), right.size()));
    for (std::size_t index = 0; index < right.size(); ++index) {
        lines[index].push_back({std::string(column - width_of(lines[index]), ' ')});
        lines[index].insert(lines[index].end(), right[index].begin(), right[index].end());
    }
    return {lines};
}

} // namespace roost::ui
