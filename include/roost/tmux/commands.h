#pragma once

// The lines that roost sends to tmux. Users' text stays text in each.

#include "roost/tmux/listing.h"

namespace roost::tmux {

struct NewPane {
    std::string session_name;
    std::string window_name;
    fs::path dir;
    Strings argv;
    std::string run;
    Strings on_death; ///< a program to run when the pane's process ends
    Strings sink;     ///< if any: a program that is fed all of its output
};

/// Makes a detached session of one pane that stays when its process ends. Prints it as a listing would.
Line open_pane(const NewPane& pane);

/// Marks an existing pane as `open_pane` would. Prints it as a listing would.
Line claim_pane(const std::string& pane, const std::string& run, const Strings& on_death);

/// Moves these clients out of a session that is about to end: back, else to any session but a hub, else to a new one.
std::vector<Line> move_clients_away(const std::string& session, const Listing& listing);

/// Runs `line` only if a server that has just started can make a session without crashing.
Line unless_manual_size(const Line& line);

/// Prints the cursor and the title on one line, then the visible rows. For a dead pane it starts with `dead`.
Line capture(const std::string& pane);

/// tmux crashes when focus enters or leaves a dead pane whose program had asked to hear of that. This takes the request
/// back, and moves the screen into the history. The hook of a marked pane does the same as it dies.
Line reset_dead_pane(const std::string& pane);

/// Prints the last `rows` of its history and the screen, with wrapped lines joined.
Line capture_history(const std::string& pane, int rows);

/// Sets a hidden variable that formats can show: global, or with a `session` id that session's.
Strings set_widget(const std::string& name, const std::string& value, const std::string& session = {});

/// Shows `text` on a client's status line.
Line show_message(const std::string& client, std::string_view text, Duration delay = 4s);

} // namespace roost::tmux
