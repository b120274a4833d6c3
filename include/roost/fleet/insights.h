#pragma once

// Keeps `store::Insights` true to git. Each call is about the agents of one repository.

#include "roost/store/record.h"
#include "roost/util/console.h"
#include "roost/workspace/standings.h"

namespace roost::fleet {

/// Looks at these trees again, in this order, until `budget` is spent; zero has no limit. Returns the ids it looked at.
Strings survey_trees(const std::vector<store::Record>& records, Duration budget, Console& console);

/// Puts first the trees that are likeliest to have changed: those being worked in, then the longest unseen.
/// Drops those that were looked at a moment ago.
std::vector<store::Record> by_staleness(std::vector<store::Record> records);

struct Refreshed {
    workspace::Standings standings;
    std::string main_branch;
    Strings changed; ///< the agents whose insights may now differ
};

/// Compares the agents with each other and with the main branch, from their surveys. A tree is looked at again only if
/// its HEAD has moved. `records` are all of the repository's agents that still have a tree of their own.
Refreshed refresh_insights(const fs::path& common_dir, std::vector<store::Record> records, Console& console);

} // namespace roost::fleet
