#include "roost/ui/places.h"

#include <algorithm>

#include "roost/util/paths.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

/// Empty outside a repository. It asks no git, since a key waits for it.
fs::path checkout_of(fs::path dir) {
    for (; dir.has_relative_path(); dir = dir.parent_path()) {
        if (path_taken(dir / ".git")) {
            return dir;
        }
    }
    return {};
}

} // namespace

std::string show_place(const Place& place) {
    return printable(place.host.empty() ? show_path(place.dir) : place.host + ":" + place.dir);
}

Place place_of(const Agent& agent) {
    return {agent.host, agent.project.empty() ? agent.dir : agent.project};
}

std::vector<Place> places_to_start(const Agents& agents, const Agent* selected, const fs::path& dir) {
    std::vector<Place> places;
    const auto add = [&](const Place& place) {
        if (!place.dir.empty() && std::ranges::find(places, place) == places.end()) {
            places.push_back(place);
        }
    };
    // From inside an agent's tree, new work should not start on top of that agent's.
    const fs::path checkout = checkout_of(dir);
    const auto owner = std::ranges::find_if(agents, [&](const auto& entry) {
        return entry.second.host.empty() && !checkout.empty() && entry.second.worktree == checkout;
    });
    add(owner != agents.end() ? place_of(owner->second) : Place{"", checkout});
    add(selected != nullptr ? place_of(*selected) : Place{});
    add({"", checkout.empty() ? dir : ""});
    for (const auto& [id, agent] : agents) {
        add(place_of(agent));
    }
    return places;
}

} // namespace roost::ui
