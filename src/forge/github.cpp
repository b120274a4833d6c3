#include "roost/forge/tool.h"
#include "roost/util/json.h"

namespace roost::forge {
namespace {

constexpr const char* wanted_fields = "number,state,isDraft,reviewDecision,statusCheckRollup,title,url,headRefName,"
                                      "headRefOid,baseRefName,isCrossRepository,headRepositoryOwner,createdAt,closedAt";

/// A check run has a status and then a conclusion; a commit status has only a state.
std::string result_of(const Json& check) {
    const std::string status = string_at(check, "status");
    return !status.empty() && status != "COMPLETED" ? "PENDING"
                                                    : string_at(check, "conclusion") + string_at(check, "state");
}

/// A check that was run again is listed once for each run, and only the last counts.
Strings latest_results(const Json& checks) {
    std::map<std::string, std::pair<Time, std::string>> latest;
    for (const Json& check : checks) {
        const std::string name = string_at(check, "name") + string_at(check, "context");
        const std::string result = result_of(check);
        const Time started = result == "PENDING" ? now() : parse_time(string_at(check, "startedAt"));
        const std::string key = string_at(check, "workflowName") + "\n" + (name.empty() ? result : name);
        if (!latest.contains(key) || latest[key].first < started) {
            latest[key] = {started, result};
        }
    }
    Strings results;
    for (const auto& [key, run] : latest) {
        results.push_back(run.second);
    }
    return results;
}

std::string github_standing(const Json& row) {
    const std::string state = to_lower(string_at(row, "state"));
    if (state == "merged" || state == "closed") {
        return state;
    }
    if (member(row, "isDraft") == true) {
        return "draft";
    }
    const Strings results = latest_results(member(row, "statusCheckRollup"));
    const auto any_is = [&](const Strings& wanted) {
        return std::ranges::find_first_of(results, wanted) != results.end();
    };
    const std::string review = string_at(row, "reviewDecision");
    if (any_is({"FAILURE", "ERROR", "TIMED_OUT", "CANCELLED", "STARTUP_FAILURE", "ACTION_REQUIRED"})) {
        return "checks failed";
    }
    if (review == "CHANGES_REQUESTED") {
        return "changes asked";
    }
    if (any_is({"PENDING", "EXPECTED"})) {
        return "checks running";
    }
    return review == "APPROVED" ? "approved" : "open";
}

/// gh pages through to the limit by itself.
std::vector<Request> list_on_github(const fs::path& project, std::size_t limit, const std::string& branch) {
    Strings args{"pr", "list", "--state", "all", "--limit", std::to_string(limit), "--json", wanted_fields};
    if (!branch.empty()) {
        append(args, {"--head", branch});
    }
    std::vector<Request> requests;
    for (const Json& row : ask(github_tool(), project, args)) {
        requests.push_back(read_github_request(row));
    }
    return requests;
}

Request view_on_github(const fs::path& project, int number) {
    return read_github_request(
        ask(github_tool(), project, {"pr", "view", std::to_string(number), "--json", wanted_fields}));
}

} // namespace

Request read_github_request(const Json& row) {
    if (!member(row, "number").is_number_integer()) {
        throw Error("gh answered with something that is not a pull request");
    }
    return {.number = row["number"],
            .standing = github_standing(row),
            .title = string_at(row, "title"),
            .url = string_at(row, "url"),
            .head_branch = string_at(row, "headRefName"),
            .head_commit = string_at(row, "headRefOid"),
            .base_branch = string_at(row, "baseRefName"),
            .from_fork = member(row, "isCrossRepository") == true,
            .head_owner = string_at(member(row, "headRepositoryOwner"), "login"),
            .created = parse_time(string_at(row, "createdAt")),
            .closed = parse_time(string_at(row, "closedAt"))};
}

Tool github_tool() {
    return {"gh", "github", list_on_github, view_on_github};
}

} // namespace roost::forge
