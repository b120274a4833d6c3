#pragma once

#include "roost/store/record.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// Work that would not merge, committed or not.
struct Conflict {
    std::string first;  ///< an agent
    std::string second; ///< another agent, or the main branch by its name
    bool with_main = false;
    Strings files;
    fs::path project;
};

/// Looks at the trees of these agents now, and returns their clashes with each other and with the main branch.
/// For the last known answer at no cost, see `store::Insights`.
std::vector<Conflict> find_conflicts(const std::vector<store::Record>& records, Console& console);

} // namespace roost::fleet
