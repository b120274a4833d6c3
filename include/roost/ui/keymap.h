#pragma once

#include "roost/ui/operations.h"

namespace roost::ui {

struct Controls {
    Board& board;
    Operations& operations;
    Screen& screen;
    bool popup = false;
};

/// Routes an input to the text being typed, else the dialog, else the list.
void handle_input(Controls& controls, const Input& input);

/// Runs the key's binding, or says why it does not apply.
void press(Controls& controls, const Input& input);

/// The keys that apply now, the most useful first.
std::vector<Hint> key_hints(const Board& board);

/// Every key, for `?`.
Page keys_page(int width);

} // namespace roost::ui
