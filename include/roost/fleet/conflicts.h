#pragma once

#include "roost/util/console.h"
#include "roost/util/files.h"

namespace roost::fleet {

/// Work that would not merge, committed or not.
struct Conflict {
    std::string first;  ///< an agent
    std::string second; ///< another agent, or the main branch by its name
    bool with_main = false;
    Strings files;
    fs::path project;
};

/// Looks at the trees now, and returns the clashes of these agents with any other and with the main branch.
/// For the last known answer at no cost, see `store::Insights`.
std::vector<Conflict> find_conflicts(const Strings& ids, Console& console);

} // namespace roost::fleet
