#pragma once

#include "roost/util/files.h"
#include "roost/util/text.h"

namespace roost::fleet {

struct Finding {
    enum class Level { ok, note, warning, problem };

    std::string check;
    Level level = Level::ok;
    std::string detail;
    std::string fix; ///< for every level but `ok`
};

/// Checks all that roost depends on, as an agent started in `dir` would meet it. Changes nothing.
std::vector<Finding> diagnose(const fs::path& dir);

} // namespace roost::fleet
