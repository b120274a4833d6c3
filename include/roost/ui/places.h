#pragma once

#include "roost/ui/rows.h"

namespace roost::ui {

/// Where a new agent can start.
struct Place {
    std::string host; ///< empty: this machine
    std::string dir;

    bool operator==(const Place&) const = default;
};

/// `~/src/app`, or `big:/srv/app`.
std::string show_place(const Place& place);

/// Its project, or outside a repository its folder.
Place place_of(const Agent& agent);

/// The likeliest first: the repository of `dir`, then the selected agent's, then the others that have agents.
std::vector<Place> places_to_start(const Agents& agents, const Agent* selected, const fs::path& dir);

} // namespace roost::ui
