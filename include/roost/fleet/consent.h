#pragma once

// Puts a yes-or-no question to the person at a tmux client, in a popup.

#include "roost/util/files.h"

namespace roost::fleet {

enum class Consent { given, refused, unanswered, nobody_there };

/// Asks at the client of that server where a key was pressed last, and waits about a minute.
Consent ask_person(const fs::path& socket, const std::string& question);

/// The popup's side: shows the question in `file` at this terminal, and adds the reply to that file.
void show_question(const fs::path& file);

} // namespace roost::fleet
