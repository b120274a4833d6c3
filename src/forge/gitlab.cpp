#include "roost/forge/tool.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::forge {
namespace {

std::string gitlab_standing(const Json& row) {
    const std::string state = string_at(row, "state");
    if (state == "merged" || state == "closed") {
        return state;
    }
    if (member(row, "draft") == true) {
        return "draft";
    }
    const std::string obstacle = string_at(row, "detailed_merge_status");
    const std::string pipeline = to_lower(string_at(member(row, "head_pipeline"), "status"));
    if (pipeline == "failed" || pipeline == "canceled" || (pipeline.empty() && obstacle == "ci_must_pass")) {
        return "checks failed";
    }
    if (obstacle == "requested_changes") {
        return "changes asked";
    }
    if (std::ranges::contains(Strings{"created", "waiting_for_resource", "preparing", "pending", "running"},
                              pipeline) ||
        obstacle == "ci_still_running") {
        return "checks running";
    }
    return member(row, "approved") == true ? "approved" : "open";
}

/// A listing has no pipelines or approvals, so one more query adds those of its open requests. Should it fail, the
/// listing's first obstacle to a merge still says much.
void add_progress(const fs::path& project, Json& rows) {
    std::map<std::string, Json*> open;
    Strings numbers;
    for (Json& row : rows) {
        if (string_at(row, "state") == "opened") {
            numbers.push_back(dump_json(member(row, "iid")));
            open[numbers.back()] = &row;
        }
    }
    if (open.empty()) {
        return;
    }
    const std::string reference = string_at(member(*open.begin()->second, "references"), "full"); // group/app!12
    const std::string query =
        formatted("query={{project(fullPath: {}) {{mergeRequests(iids: {}) {{nodes {{iid approved "
                  "approvedBy(first: 1) {{nodes {{id}}}} headPipeline {{status}}}}}}}}}}",
                  dump_json(reference.substr(0, reference.find('!'))), dump_json(numbers));
    try {
        const Json answer = ask(gitlab_tool(), project, {"api", "graphql", "--raw-field", query});
        for (const Json& node : member(member(member(member(answer, "data"), "project"), "mergeRequests"), "nodes")) {
            if (const auto row = open.find(string_at(node, "iid")); row != open.end()) {
                (*row->second)["head_pipeline"] = member(node, "headPipeline");
                // A request that needs no approval counts as approved by nobody.
                (*row->second)["approved"] =
                    member(node, "approved") == true && !member(member(node, "approvedBy"), "nodes").empty();
            }
        }
    } catch (const Error&) {
        return;
    }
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

std::vector<Request> list_on_gitlab(const fs::path& project, std::size_t limit, const std::string& branch) {
    Strings args{"mr", "list", "--all", "--output", "json", "--per-page", std::to_string(page_size)};
    if (!branch.empty()) {
        append(args, {"--source-branch", branch});
    }
    append(args, {"--page", ""});
    std::vector<Request> requests;
    for (std::size_t page = 0; requests.size() == page * page_size && requests.size() < limit; ++page) {
        args.back() = std::to_string(page + 1);
        Json rows = ask(gitlab_tool(), project, args);
        add_progress(project, rows);
        for (const Json& row : rows) {
            requests.push_back(read_gitlab_request(row));
        }
    }
    return requests;
}

Request view_on_gitlab(const fs::path& project, int number) {
    return read_gitlab_request(ask(gitlab_tool(), project, {"mr", "view", std::to_string(number), "--output", "json"}));
}

} // namespace

Request read_gitlab_request(const Json& row) {
    if (!member(row, "iid").is_number_integer()) {
        throw Error("glab answered with something that is not a merge request");
    }
    return {.number = row["iid"],
            .standing = gitlab_standing(row),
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
    return {"glab", "gitlab", list_on_gitlab, view_on_gitlab};
}

} // namespace roost::forge
