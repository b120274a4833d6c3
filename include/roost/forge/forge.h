#pragma once

#include <map>
#include <optional>

#include "roost/util/clock.h"
#include "roost/util/environment.h"
#include "roost/util/files.h"
#include "roost/util/text.h"

namespace roost::forge {

/// A pull request, or on GitLab a merge request.
struct Request {
    int number = 0;
    /// `open`, `draft`, `checks running`, `checks failed`, `changes asked`, `approved`, `merged` or `closed`.
    std::string standing;
    std::string title;
    std::string url;
    std::string head_branch;
    std::string head_commit;
    std::string base_branch; ///< where it merges to
    bool from_fork = false;
    std::string head_owner; ///< the account that holds the head branch
    Time created = 0;
    Time closed = 0; ///< when it was merged or closed

    bool ended() const { return standing == "merged" || standing == "closed"; }
};

/// An agent's branch, as the forge should be asked about it.
struct Subject {
    std::string branch;
    int number = 0;   ///< set if the agent was started from this request
    Time started = 0; ///< a request that had ended before this belongs to an earlier use of the name
};

struct Answer {
    std::map<std::string, std::vector<Request>> requests; ///< by branch; open ones first, then the newest
    std::string problem; ///< why the forge could not be asked; `requests` then comes from the cache
};

/// The requests for these branches of `project`, in one query through gh, else glab. Answers are cached for a minute,
/// and for good once ended. With neither tool, or no remote on a forge, the answer is empty and has no problem.
/// Never prompts, and gives up after a time limit. Safe to call for several projects at once.
Answer find_requests(const fs::path& project, const std::vector<Subject>& subjects);

/// One request by number, asked afresh. Throws an `Error` that says what is missing or wrong.
Request fetch_request(const fs::path& project, int number);

/// Our variables by which gh and glab are found, log in and get through a proxy. The daemon's environment holds no
/// tokens, so a command that lists agents lends it these.
Environment credentials();

/// Whether gh or glab is installed.
bool has_tool(const std::string& search_path = env("PATH"));

} // namespace roost::forge
