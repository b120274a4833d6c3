#pragma once

#include "roost/git/repository.h"

namespace roost::workspace {

struct Fetched {
    std::string problem; ///< why the fetch failed; empty also where there is no origin
    Strings covered;     ///< patterns of the remote-tracking refs that it brought up to date
    Strings excluded;    ///< patterns of those that the config leaves out

    /// Whether this fetch showed that origin still has the remote-tracking ref.
    bool confirms(const std::string& ref) const;
};

/// Fetches origin's branches with prune. Touches only refs under `refs/remotes/origin/`, whatever the repository's
/// config says; never prompts; gives up after `timeout`. Never throws. Safe to call for several repositories at once.
Fetched fetch_with_prune(const fs::path& common_dir, Duration timeout = 30s);

/// When `fetch_with_prune` last found each remote-tracking ref gone from origin, by its full name.
std::map<std::string, Time> pruned_refs(const fs::path& common_dir);

} // namespace roost::workspace
