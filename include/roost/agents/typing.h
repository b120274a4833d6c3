#pragma once

// The form in which a turn must reach a program, so that the model gets it as the user's words.

#include "roost/config/adapter.h"

namespace roost::agents {

/// For the program's command line.
std::string as_argument(const config::Adapter& adapter, const std::string& text);

/// Text that cannot act as keys: no control character but tab and newline, and no blank end.
std::string typeable(std::string_view text);

/// The bytes that put `typeable` text into a program's input box, without sending it.
std::string as_box_paste(const config::Adapter& adapter, std::string text);

/// The same for a terminal that collects lines itself, and would cut one at 4,095 bytes.
std::string as_line_input(std::string_view text);

} // namespace roost::agents
