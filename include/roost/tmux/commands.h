#pragma once

// The lines that roost sends to tmux. Users' text stays text in each.

#include "roost/tmux/listing.h"

namespace roost::tmux {

/// What must be known before a session is made.
struct Survey {
    bool manual_size = false; ///< `new-session -d` would crash the server
    Strings session_names;
};

Line survey();
Survey parse_survey(std::string_view output);

struct NewPane {
    std::string session_name;
    std::string window_name;
    fs::path dir;
    Strings argv;
    std::string run;
    Strings on_death; ///< a program to run when the pane's process ends
    Strings sink;     ///< if any: a program that is fed all of its output
};

/// Makes a detached session of one pane that stays when its process ends. Prints the pane's and the session's id.
Line open_pane(const NewPane& pane);

/// Marks an existing pane as `open_pane` would. Prints its id and its session's.
Line claim_pane(const std::string& pane, const std::string& run, const Strings& on_death);

/// Moves these clients out of a session that is about to end: back, else to any session but a hub, else to a new one.
std::vector<Line> move_clients_away(const std::string& session, const Listing& listing);

/// Prints the cursor, the title, then the visible rows.
Line capture(const std::string& pane);

/// Sets a hidden variable that formats can show: global, or with a `session` id that session's.
Strings set_widget(const std::string& name, const std::string& value, const std::string& session = {});

/// Shows `text` on a client's status line.
Line show_message(const std::string& client, std::string_view text, Duration delay = 4s);

/// Session names that start with this are hubs.
inline constexpr std::string_view hub_prefix = "_roost-";

} // namespace roost::tmux
