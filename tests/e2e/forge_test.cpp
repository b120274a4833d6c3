#include "roost/forge/forge.h"

#include "roost/forge/tool.h"
#include "roost/util/paths.h"
#include "support/catch.h"
#include "support/github.h"

using namespace roost;
using namespace roost::test;

namespace {

struct Repository : Sandbox {
    Repository() { make_repository(); }

    /// `7 open, 3 merged`.
    std::string found(const forge::Subject& subject) const {
        forge::Answer answer = forge::find_requests(app, {subject});
        Strings requests;
        for (const forge::Request& request : answer.requests[subject.branch]) {
            requests.push_back(std::to_string(request.number) + " " + request.standing);
        }
        return join(requests, ", ") + answer.problem;
    }
};

Json check(const std::string& name, const std::string& conclusion, const std::string& started = "10") {
    return {{"__typename", "CheckRun"},
            {"name", name},
            {"status", conclusion.empty() ? "IN_PROGRESS" : "COMPLETED"},
            {"conclusion", conclusion},
            {"startedAt", "2024-05-01T" + started + ":00:00Z"}};
}

} // namespace

TEST_CASE("One query through gh gives the standing of every branch", "[forge]") {
    const Repository box;
    GitHub github(box);
    const Json failed_status{{"__typename", "StatusContext"}, {"context", "ci"}, {"state", "ERROR"}};
    const std::vector<std::pair<std::string, Json>> cases{
        {"open", {{"checks", {check("a", "SUCCESS"), check("b", "SKIPPED")}}}},
        {"open", {{"checks", {check("a", "FAILURE", "09"), check("a", "SUCCESS")}}}},
        {"draft", {{"isDraft", true}}},
        {"checks running", {{"reviewDecision", "APPROVED"}, {"checks", {check("a", "SUCCESS"), check("b", "")}}}},
        {"checks failed", {{"checks", {check("a", ""), check("b", "TIMED_OUT")}}}},
        {"checks failed", {{"checks", {check("a", "SUCCESS"), failed_status}}}},
        {"changes asked", {{"reviewDecision", "CHANGES_REQUESTED"}}},
        {"approved", {{"reviewDecision", "APPROVED"}}},
        {"merged", {{"state", "MERGED"}, {"isDraft", true}}},
        {"closed", {{"state", "CLOSED"}}}};
    std::vector<forge::Subject> subjects{{"no-request"}};
    for (const auto& [standing, fields] : cases) {
        subjects.push_back({"b" + std::to_string(subjects.size())});
        github.set(static_cast<int>(subjects.size()), subjects.back().branch, fields);
    }
    const forge::Answer answer = forge::find_requests(box.app, subjects);
    REQUIRE(answer.problem.empty());
    REQUIRE(answer.requests.size() == cases.size());
    for (std::size_t index = 0; index < cases.size(); ++index) {
        CHECK(answer.requests.at(subjects[index + 1].branch).at(0).standing == cases[index].first);
    }
    CHECK(github.queries == 1);
}

TEST_CASE("Requests are cached for a minute and for good once ended", "[forge]") {
    const Repository box;
    GitHub github(box);
    github.set(1, "fix");
    CHECK(box.found({"fix"}) == "1 open");
    github.set(1, "fix", {{"state", "MERGED"}});
    CHECK(box.found({"fix"}) == "1 open");
    age_request_cache();
    CHECK(box.found({"fix"}) == "1 merged");
    age_request_cache(1000h);
    CHECK(box.found({"fix"}) == "1 merged");
    CHECK(github.queries == 2);

    const forge::Subject name_used_again{.branch = "fix", .started = now() + 5000};
    CHECK(box.found(name_used_again).empty());
    github.set(2, "fix");
    age_request_cache();
    CHECK(box.found(name_used_again) == "2 open");
}

TEST_CASE("A fork's branch of the same name counts only if that fork is a remote", "[forge]") {
    const Repository box;
    GitHub github(box);
    github.set(1, "fix", {{"isCrossRepository", true}, {"headRepositoryOwner", {{"login", "Me"}}}});
    github.set(2, "fix", {{"state", "CLOSED"}});
    github.set(3, "fix", {{"isCrossRepository", true}, {"headRefOid", "abc"}});
    CHECK(box.found({"fix"}) == "1 open, 2 closed");
    CHECK(box.found({"pr-3", 3}) == "3 open");

    const forge::Request request = forge::fetch_request(box.app, 3);
    CHECK(request.from_fork);
    CHECK(request.head_commit == "abc");
    CHECK(request.base_branch == "main");
    CHECK_THROWS_WITH(forge::fetch_request(box.app, 9), has("pull request 9") && has("Could not resolve"));
}

TEST_CASE("A request behind many newer ones is found", "[forge]") {
    const Repository box;
    GitHub github(box);
    const int first = GENERATE(2, 50000);
    github.set(1, "old");
    for (int number = first; number < first + 250; ++number) {
        github.set(number, "other", {{"createdAt", "2024-05-01T10:00:00Z"}});
    }
    CHECK(box.found({"old"}) == "1 open");
    CHECK(github.queries == (first == 2 ? 4 : 2));
    github.set(1, "old", {{"state", "MERGED"}});
    CHECK(box.found({"none"}).empty());
    age_request_cache();
    CHECK(box.found({"old"}) == "1 merged");

    github.queries = 0;
    CHECK(box.found({"none"}).empty());
    CHECK(github.queries == 1);
}

TEST_CASE("A forge that fails leaves the cached answer and says why", "[forge]") {
    const Repository box;
    GitHub github(box);
    github.set(1, "fix");
    github.fail_with(502, true);
    CHECK(box.found({"fix"}) == "1 open");
    age_request_cache();
    github.fail_with(403);
    CHECK_THAT(box.found({"fix"}), has("1 open") && has("HTTP 403"));

    github.fail_with(200);
    write_file(list_dir(state_dir() / "requests").at(0), "{\"fix\": [");
    CHECK(box.found({"fix"}) == "1 open");
}

TEST_CASE("A repository on no forge has no requests and no problem", "[forge]") {
    const Repository box;
    CHECK(box.found({"fix"}).empty());
    CHECK_THROWS_WITH(forge::fetch_request(box.app, 1), has("no remote on a forge"));
    box.sh("git remote add forge http://github.localhost/me/app.git");
    CHECK_THAT(box.found({"other"}), has("gh auth login"));

    setenv("PATH", (box.root / "tools").c_str(), 1);
    CHECK(box.found({"third"}).empty());
    CHECK_THROWS_WITH(forge::fetch_request(box.app, 1), has("neither gh nor glab"));
    setenv("PATH", "/usr/bin:/bin", 1);
}

TEST_CASE("glab is asked page by page when gh does not know the repository", "[forge]") {
    const Repository box;
    write_file(box.bin / "glab", R"(#!/bin/sh
case "$*" in
"mr list --all --output json --per-page 100 --page 1")
    jq -n '[range(101; 1; -1) | {iid: ., state: "opened", source_branch: "other", created_at: "2024-05-01T10:00:00Z"}]' ;;
"mr list --all --output json --per-page 100 --page 2")
    echo '[{"iid": 1, "state": "opened", "source_branch": "fix", "detailed_merge_status": "ci_still_running"},
           {"iid": 200, "state": "opened", "source_branch": "liked"}, {"iid": 201, "state": "opened", "source_branch": "red"},
           {"iid": 202, "state": "opened", "source_branch": "unread"}]' | jq '.[].references.full = "me/app!1"' ;;
'api graphql --raw-field query={project(fullPath: "me/app") {mergeRequests(iids: ["1","200","201","202"])'*)
    echo '{"data": {"project": {"mergeRequests": {"nodes": [
           {"iid": "200", "approved": true, "approvedBy": {"nodes": [{"id": "u"}]}, "headPipeline": {"status": "SUCCESS"}},
           {"iid": "201", "headPipeline": {"status": "FAILED"}},
           {"iid": "202", "approved": true, "approvedBy": {"nodes": []}, "headPipeline": null}]}}}}' ;;
"mr view 1 --output json")
    echo '{"iid": 1, "state": "opened", "sha": "abc", "source_project_id": 8, "target_project_id": 7,
           "head_pipeline": {"status": "failed"}}' ;;
*) exit 1 ;;
esac
)");
    fs::permissions(box.bin / "glab", fs::perms::owner_all);
    CHECK(box.found({"fix"}) == "1 checks running");
    CHECK(box.found({"liked"}) == "200 approved");
    CHECK(box.found({"red"}) == "201 checks failed");
    CHECK(box.found({"unread"}) == "202 open");
    const forge::Request request = forge::fetch_request(box.app, 1);
    CHECK(request.standing == "checks failed");
    CHECK(request.from_fork);
    CHECK(request.head_commit == "abc");
}

TEST_CASE("GitLab's times are read in their zone", "[forge]") {
    const auto closed = [](const std::string& time) {
        return format_time(forge::read_gitlab_request({{"iid", 1}, {"state", "merged"}, {"merged_at", time}}).closed);
    };
    CHECK(closed("2024-05-01T10:00:00.120Z") == "2024-05-01T10:00:00.120Z");
    CHECK(closed("2024-05-01T10:00:00.120+05:30") == "2024-05-01T04:30:00.120Z");
    CHECK(closed("2024-05-01T10:00:00-08:00") == "2024-05-01T18:00:00.000Z");
}
