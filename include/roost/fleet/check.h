#pragma once

#include "roost/config/settings.h"
#include "roost/store/record.h"
#include "roost/util/console.h"

namespace roost::fleet {

struct CheckFailure {
    std::string reason;
    std::string output; ///< its last lines
};

/// Runs the `check` command on exactly `commit`, in a tree that is made ready as a new agent's would be and is removed
/// afterwards. Nothing if it passes. Only one may run in a repository at a time.
std::optional<CheckFailure> check_commit(const config::Settings& settings, const store::Record& record,
                                         const std::string& commit, Console& console);

} // namespace roost::fleet
