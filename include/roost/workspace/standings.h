#pragma once

#include "roost/git/repository.h"
#include "roost/workspace/clashes.h"
#include "roost/workspace/survey.h"

namespace roost::workspace {

/// Where one agent's work stands among that of the others.
struct Standing {
    std::string head;
    std::string tree; ///< its files; empty if it has changed nothing
    Strings skipped;  ///< changes that `tree` lacks

    std::string fork; ///< where it parts from the main branch
    std::int64_t ahead = 0;
    std::int64_t behind = 0;
    Paths paths;                          ///< what it touched since `fork`
    Paths main_clashes;                   ///< the files in which it conflicts with the main branch
    std::map<std::string, Paths> clashes; ///< and with each other agent
};

/// All the trees of one repository.
struct Standings {
    Strings main_tips;
    std::map<std::string, Standing> agents; ///< by id
};

/// The last ones saved; none if the cache is missing or damaged.
Standings load_standings(const fs::path& common_dir);
void save_standings(const fs::path& common_dir, const Standings& standings);

/// Brings `last` up to date with these surveys and the main branch, which must exist. Only what has changed is compared
/// again, and when nothing has, no git runs.
Standings update_standings(const git::Git& git, const fs::path& common_dir, Standings last,
                           const std::map<std::string, Survey>& surveys, const git::MainBranch& main);

} // namespace roost::workspace
