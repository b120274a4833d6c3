#pragma once

#include "roost/forge/forge.h"
#include "roost/util/error.h"
#include "roost/util/json_fwd.h"

namespace roost::forge {

/// How to ask gh, or glab, and read its answers.
struct Tool {
    std::string program;
    std::string forge; ///< `github`: how the forge's name shows in a remote's address

    /// The newest `limit` requests in any state, newest first; with a `branch`, only those from it.
    std::vector<Request> (*list)(const fs::path& project, std::size_t limit, const std::string& branch);
    Request (*view)(const fs::path& project, int number);
};

Tool github_tool();
Tool gitlab_tool();

/// The most that either forge sends at once.
inline constexpr std::size_t page_size = 100;

/// One object of each tool's JSON.
Request read_github_request(const Json& row);
Request read_gitlab_request(const Json& row);

/// The repository has no remote on this tool's forge.
struct NotThisForge : Error {
    using Error::Error;
};

/// Runs the tool in `project` with nobody to prompt, and returns its JSON. Throws its reason if it fails.
Json ask(const Tool& tool, const fs::path& project, const Strings& args);

/// The addresses of all the repository's remotes, in lower case.
std::string remote_addresses(const fs::path& project);

} // namespace roost::forge
