#include "roost/ui/prompt.h"

#include "roost/ui/outside_editor.h"
#include "roost/ui/widgets.h"

namespace roost::ui {
namespace {

class Prompt {
public:
    explicit Prompt(std::string label)
        : m_label(std::move(label)), m_screen({.on_input = [this](const auto& inputs) { handle(inputs); },
                                               .on_stale = [this] { paint(); },
                                               .on_end = loop::stop}) {}

    std::optional<std::string> ask() {
        paint();
        loop::run();
        return m_answer;
    }

private:
    std::string m_label;
    std::string m_problem;
    std::optional<std::string> m_answer;
    Editor m_editor;
    Screen m_screen;

    void handle(const std::vector<Input>& inputs) {
        m_problem.clear();
        for (const Input& input : inputs) {
            if (input.is("enter") && &input != &inputs.back()) {
                // Text pasted before we had the terminal comes without brackets, and all at once.
                m_editor.handle({Input::Kind::paste, "\n"});
            } else if (input.is("enter")) {
                m_answer = trim(m_editor.text());
                return loop::stop();
            } else if (input.is("esc") || input.is("ctrl-c")) {
                return loop::stop();
            } else if (asks_for_outside_editor(input)) {
                return edit_outside(m_screen, m_editor, current_environment(),
                                    [this](const std::string& problem) { m_problem = problem; });
            } else {
                m_editor.handle(input);
            }
        }
        paint();
    }

    void paint() {
        Grid grid = m_screen.blank();
        Rect room = grid.area().inset(1, 0);
        if (room.height > 2) {
            grid.write_cut(room, {{m_label, ink::strong}});
            room = room.below(1);
        }
        if (room.height > 1) {
            const std::vector<Hint> hints{
                {"enter", "accept"}, {"esc", "cancel"}, {"ctrl-g", "editor"}, {"alt-enter", "new line"}};
            const Line problem{{m_problem, ink::red}};
            grid.write_cut(room.row(room.height - 1), m_problem.empty() ? hint_line(hints, room.width) : problem);
            --room.height;
        }
        grid.write(room, "❯", ink::accent);
        m_editor.draw(grid, {room.x + 2, room.y, room.width - 2, room.height});
        m_screen.show(std::move(grid));
    }
};

} // namespace

std::optional<std::string> prompt_line(const std::string& label) {
    return Prompt(label).ask();
}

} // namespace roost::ui
