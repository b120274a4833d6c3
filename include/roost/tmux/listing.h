#pragma once

#include "roost/tmux/server.h"

namespace roost::tmux {

struct Pane {
    std::string id;
    std::string session;
    int pid = 0;
    bool dead = false;
    std::optional<int> status; ///< of a dead pane, once tmux has reaped it: the code, or 128 plus the signal
    Time activity = 0;         ///< its window's last output, to the second
    int session_windows = 0;
    int window_panes = 0;
    int viewers = 0; ///< clients attached to its session
    bool window_active = false;
    std::string run; ///< `@roost_run`
};

struct Client {
    std::string name;
    int pid = 0;
    std::string session;
    Time activity = 0;
    std::string last_session; ///< a name
};

/// A server at one moment. It holds ids and numbers only, so no user's text can confuse it.
struct Listing {
    std::vector<Pane> panes;
    std::vector<Client> clients;
    Version version;
    int server_pid = 0;
    bool manual_size = false; ///< `window-size manual` is set globally, so making a session would crash the server

    const Pane* find_pane(std::string_view id) const;

    /// The attached clients, less those on a hub.
    std::vector<Client> people() const;
};

/// A hub's pane has this for its run, and its session's name starts with the prefix.
inline constexpr std::string_view hub_run = "hub";
inline constexpr std::string_view hub_prefix = "_roost-";

Line list_everything();
Line list_clients();

/// Prints nothing unless a window has several panes.
Line list_split_windows();

/// The format of a pane's row, for a command that can print one.
std::string pane_format();
Listing parse_listing(std::string_view output);

/// Why a control client could crash this server; empty if it could not.
std::string control_hazard(const Listing& listing);

/// Whether a change that sends no notification could bring such a hazard.
bool hazard_can_appear_silently(Version version);

} // namespace roost::tmux
