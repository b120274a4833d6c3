#pragma once

// An agent's `agent.log`: the last rows of its pane, or all that a command printed.

#include "roost/util/loop.h"

namespace roost::daemon {

inline constexpr int pane_log_rows = 2000;
inline constexpr std::size_t command_log_limit = 16 << 20;

void save_pane_log(const std::string& id, std::string_view history);

/// The program that tmux feeds a command's output to. Marks the log as open.
Strings open_sink(const std::string& id);

/// That program: copies its input to the log in `record_folder`, up to the limit.
void run_sink(const fs::path& record_folder);

/// In a command's pane, after it has ended: returns once tmux has read all that was printed.
/// tmux closes a pane as soon as its process ends, and on a busy machine drops what the kernel had yet to pass on.
void await_output_read();

/// Calls back once the log is whole: at once if no sink is open, and after a few seconds at the latest.
void after_sink_closes(const std::string& id, loop::Callback done);

} // namespace roost::daemon
