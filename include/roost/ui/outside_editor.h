#pragma once

#include "roost/ui/editor.h"
#include "roost/ui/screen.h"

namespace roost::ui {

/// Ctrl-G as in agent programs, or Ctrl-X, so that a shell's Ctrl-X Ctrl-E works too.
inline bool asks_for_outside_editor(const Input& input) {
    return input.is("ctrl-g") || input.is("ctrl-x");
}

/// Has the person edit the text in `$VISUAL` or `$EDITOR`. `done` hears of a problem, after which the text is as it
/// was, or else gets an empty string.
void edit_outside(Screen& screen, Editor& editor, const Environment& environment,
                  std::function<void(const std::string& problem)> done);

} // namespace roost::ui
