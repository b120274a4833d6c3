#include "roost/forge/tool.h"
#include "roost/util/json.h"

namespace roost::forge {
namespace {

/// A listing has no pipeline, only the first thing that stands in the way of a merge.
std::string standing_of(const Json& row) {
    const std::string state = string_at(row, "state");
    if (state == "merged" || state == "closed") {
        return state;
    }
    if (member(row, "draft") == true) {
        return "draft";
    }
    const std::string obstacle = string_at(row, "detailed_merge_status");
    const std::string pipeline = string_at(member(row, "head_pipeline"), "status");
    if (pipeline == "failed" || (pipeline.empty() && obstacle == "ci_must_pass")) {
        return "checks failed";
    }
    if (obstacle == "requested_changes") {
        return "changes asked";
    }
    return pipeline == "running" || pipeline == "pending" || obstacle == "ci_still_running" ? "checks running" : "open";
}

/// A self-managed GitLab writes times in its own zone: `2027-01-02T18:12:04.120+01:00`.
Time read_time(const std::string& text) {
    const Time local = parse_time(text);
    const std::size_t sign = text.find_first_of("+-", std::string_view("2027-01-02T").size());
    if (local == 0 || sign == std::string::npos) {
        return local;
    }
    const Time offset = parse_time("1970-01-01T" + text.substr(sign + 1) + ":00");
    return text[sign] == '+' ? local - offset : local + offset;
}

std::vector<Request> list(const fs::path& project, std::size_t limit, const std::string& branch) {
    Strings args{"mr", "list", "--all", "--output", "json", "--per-page", std::to_string(page_size)};
    if (!branch.empty()) {
        append(args, {"--source-branch", branch});
    }
    append(args, {"--page", ""});
    std::vector<Request> requests;
    for (std::size_t page = 0; requests.size() == page * page_size && requests.size() < limit; ++page) {
        args.back() = std::to_string(page + 1);
        for (const Json& row : ask(gitlab_tool(), project, args)) {
            requests.push_back(read_gitlab_request(row));
        }
    }
    return requests;
}

Request view(const fs::path& project, int number) {
    return read_gitlab_request(ask(gitlab_tool(), project, {"mr", "view", std::to_string(number), "--output", "json"}));
}

} // namespace

Request read_gitlab_request(const Json& row) {
    if (!member(row, "iid").is_number_integer()) {
        throw Error("glab answered with something that is not a merge request");
    }
    return {.number = row["iid"],
            .standing = standing_of(row),
            .title = string_at(row, "title"),
            .url = string_at(row, "web_url"),
            .head_branch = string_at(row, "source_branch"),
            .head_commit = string_at(row, "sha"),
            .base_branch = string_at(row, "target_branch"),
            .from_fork = member(row, "source_project_id") != member(row, "target_project_id"),
            .head_owner = string_at(member(row, "author"), "username"),
            .created = read_time(string_at(row, "created_at")),
            .closed = std::max(read_time(string_at(row, "merged_at")), read_time(string_at(row, "closed_at")))};
}

Tool gitlab_tool() {
    return {"glab", "gitlab", list, view};
}

} // namespace roost::forge
