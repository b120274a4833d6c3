#pragma once

#include <functional>
#include <optional>

#include "roost/util/text.h"

namespace roost::store {

struct RequestInsight {
    int number = 0;
    std::string standing; ///< as in `forge::Request`
    std::string title;
    std::string url;

    bool operator==(const RequestInsight&) const = default;
};

/// What background jobs learned from git and the forge, so that listing never waits on either: `insights.json`.
struct Insights {
    bool dirty = false;     ///< it has uncommitted work
    std::int64_t added = 0; ///< lines since its base, committed or not
    std::int64_t removed = 0;
    std::int64_t ahead = 0;               ///< commits that the main branch lacks
    std::int64_t behind = 0;              ///< commits of the main branch that it lacks
    Strings conflicts;                    ///< the agents it clashes with, and the main branch by its name
    std::vector<RequestInsight> requests; ///< the current one first

    bool operator==(const Insights&) const = default;
};

/// The default if there is no file or it is damaged.
Insights load_insights(const std::string& id);

/// Reads, changes and writes under the record's lock. Returns whether anything changed; false if the record is gone.
bool update_insights(const std::string& id, const std::function<void(Insights&)>& change);

} // namespace roost::store
