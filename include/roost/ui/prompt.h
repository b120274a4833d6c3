#pragma once

#include <optional>
#include <string>

namespace roost::ui {

/// Asks for a text on the whole terminal, with line editing, paste and `$EDITOR`. Nothing if the person cancels.
/// Keys typed before the call are not lost. Throws if there is no terminal.
std::optional<std::string> prompt_line(const std::string& label);

} // namespace roost::ui
