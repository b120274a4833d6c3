#pragma once

#include "roost/config/settings.h"
#include "roost/workspace/snapshot.h"

namespace roost::workspace {

/// The last look at an agent's tree: `survey.json`, with its objects among the record's. It lets an agent be compared
/// with the others without another look at theirs.
struct Survey {
    std::string head; ///< empty if there has been no look
    std::string tree;
    Strings skipped;
    Time time = 0;
};

Survey load_survey(const std::string& id);
void forget_survey(const std::string& id);

/// Also brings `dirty`, `added` and `removed` up to date in the agent's insights.
void save_survey(const git::Git& git, const store::Record& record, const config::Settings& settings,
                 const Snapshot& snapshot);

/// Takes a snapshot and saves it as the survey.
void survey_tree(const store::Record& record, const config::Settings& settings);

} // namespace roost::workspace
