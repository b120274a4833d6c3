// The daemon's jobs for checkpoints and insights. Those that read agents' ids from stdin print the ones to reload.

#include "roost/cli/verb.h"
#include "roost/fleet/checkpoints.h"
#include "roost/fleet/insights.h"
#include "roost/git/objects.h"
#include "roost/workspace/fetch.h"

namespace roost::cli::review_jobs_verb {

constexpr Duration survey_budget = 1s;

std::vector<store::Record> given_records() {
    std::vector<store::Record> records;
    for (const std::string& id : split(read_all(0, "the list of agents"), '\n')) {
        try {
            if (auto record = store::find_record(id); record && record->tree) {
                records.push_back(std::move(*record));
            }
        } catch (const Error& error) {
            terminal_console().warn(error.what());
        }
    }
    return records;
}

Exit review_pause(const Arguments& given) {
    fleet::review_pause({given.value("ID"), parse_time(given.value("TIME")), given.value("CAUSE") == "end"});
    return Exit::done;
}

Exit survey_trees(const Arguments& given) {
    const auto records = given.has("--stalest") ? fleet::by_staleness(given_records()) : given_records();
    print(git::terminated(fleet::survey_trees(records, survey_budget, terminal_console()), '\n'));
    return Exit::done;
}

Exit refresh_insights(const Arguments& given) {
    const auto refreshed = fleet::refresh_insights(given.value("GIT_DIR"), given_records(), terminal_console());
    print(git::terminated(refreshed.changed, '\n'));
    return Exit::done;
}

Exit fetch_project(const Arguments& given) {
    if (const std::string problem = workspace::fetch_with_prune(given.value("GIT_DIR")).problem; !problem.empty()) {
        throw Error(problem);
    }
    return Exit::done;
}

const RegisteredVerb pause_job({"review-pause", Topic::internal,
                                [] { return Verb{.parameters = {{"ID"}, {"TIME"}, {"CAUSE"}}, .run = review_pause}; }});
const RegisteredVerb survey_job({"survey-trees", Topic::internal,
                                 [] { return Verb{.parameters = {{"--stalest"}}, .run = survey_trees}; }});
const RegisteredVerb refresh_job({"refresh-insights", Topic::internal,
                                  [] { return Verb{.parameters = {{"GIT_DIR"}}, .run = refresh_insights}; }});
const RegisteredVerb fetch_job({"fetch-project", Topic::internal,
                                [] { return Verb{.parameters = {{"GIT_DIR"}}, .run = fetch_project}; }});

} // namespace roost::cli::review_jobs_verb
