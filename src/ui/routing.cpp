#include "roost/ui/keymap.h"
#include "roost/ui/outside_editor.h"

namespace roost::ui {
namespace {

using Kind = Input::Kind;

bool cancels(const Input& input) {
    return input.is("esc") || input.is("ctrl-c");
}

/// Rows to move for a wheel's notch; zero for any other input.
int wheel_rows(const Input& input) {
    return input.kind == Kind::wheel_down ? 1 : (input.kind == Kind::wheel_up ? -1 : 0);
}

void type_in_entry(Controls& controls, const Input& input) {
    Entry& entry = *controls.board.entry;
    if (input.is("enter")) {
        controls.operations.accept_entry();
    } else if (cancels(input)) {
        controls.operations.put_entry_aside();
    } else if (asks_for_outside_editor(input)) {
        controls.operations.edit_entry_outside();
    } else if (input.is("tab") && entry.on_tab) {
        entry.on_tab();
    } else if (!entry.editor.handle(input)) {
        controls.board.card.scroll(3 * wheel_rows(input));
    }
}

void type_in_filter(Board& board, const Input& input) {
    if (input.is("down") || input.is("ctrl-n") || input.is("up") || input.is("ctrl-p")) {
        return board.list.move(input.is("down") || input.is("ctrl-n") ? 1 : -1);
    }
    board.filtering = !input.is("enter") && !cancels(input);
    if (cancels(input)) {
        board.filter.set_text("");
    }
    board.filter.handle(input);
    board.rearrange();
}

/// Only `y` confirms: Enter is pressed too easily, and may have been meant for what was there a moment ago.
void answer_dialog(Controls& controls, const Input& input) {
    static const std::map<std::string, int> scrolls{{"j", 1},        {"down", 1},    {"k", -1},
                                                    {"up", -1},      {" ", 10},      {"pagedown", 10},
                                                    {"pageup", -10}, {"ctrl-d", 10}, {"ctrl-u", -10}};
    Board& board = controls.board;
    Dialog& dialog = *board.dialog();
    const bool closing_letter = !dialog.unasked && (input.is("n") || input.is("q") || input.is("?"));
    if (input.is("y") && dialog.on_confirm) {
        controls.operations.confirm_dialog();
    } else if (cancels(input) || closing_letter || (input.is("enter") && !dialog.on_confirm)) {
        board.dialogs.pop_front();
    } else {
        dialog.top += scrolls.contains(input.text) ? scrolls.at(input.text) : 3 * wheel_rows(input);
    }
}

void use_mouse(Board& board, const Input& input) {
    const bool on_card = board.card_box().holds(input.at);
    if (input.kind != Kind::click) {
        on_card ? board.card.scroll(3 * wheel_rows(input)) : board.list.move(wheel_rows(input));
    } else if (on_card) {
        board.card.choose_at(input.at);
    } else {
        board.list.select_at(input.at);
    }
}

} // namespace

void handle_input(Controls& controls, const Input& input) {
    Board& board = controls.board;
    board.message = {};
    ++board.inputs;
    if (input.is("ctrl-z") && !controls.popup) {
        controls.screen.suspend();
    } else if (board.entry) {
        type_in_entry(controls, input);
    } else if (board.dialog() != nullptr) {
        answer_dialog(controls, input);
    } else if (input.kind >= Kind::click) {
        use_mouse(board, input);
    } else if (board.filtering) {
        type_in_filter(board, input);
    } else {
        press(controls, input);
    }
}

} // namespace roost::ui
