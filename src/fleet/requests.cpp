#include "roost/fleet/requests.h"

#include <algorithm>

#include "roost/forge/forge.h"
#include "roost/store/insights.h"
#include "roost/store/record.h"
#include "roost/util/unicode.h"

namespace roost::fleet {
namespace {

std::vector<store::RequestInsight> insights_for(const forge::Subject& subject, const forge::Answer& answer) {
    std::vector<store::RequestInsight> insights;
    if (const auto found = answer.requests.find(subject.branch); found != answer.requests.end()) {
        for (const forge::Request& request : found->second) {
            insights.push_back(
                {request.number, request.standing, one_line(request.title, 300), one_line(request.url, 1000)});
        }
    }
    return insights;
}

} // namespace

RequestRefresh refresh_requests(const Strings& ids) {
    fs::path project;
    std::map<std::string, forge::Subject> subjects;
    for (const std::string& id : ids) {
        if (const auto record = store::find_record(id); record && record->tree) {
            project = record->project;
            subjects[id] = {record->tree->branch, record->request, record->created};
        }
    }
    std::vector<forge::Subject> asked;
    std::ranges::transform(subjects, std::back_inserter(asked), [](const auto& entry) { return entry.second; });
    const forge::Answer answer = forge::find_requests(project, asked);
    RequestRefresh refresh{.problem = answer.problem};
    for (const auto& entry : subjects) {
        const auto set = [&](store::Insights& insights) { insights.requests = insights_for(entry.second, answer); };
        if (store::update_insights(entry.first, set)) {
            refresh.changed.push_back(entry.first);
        }
    }
    return refresh;
}

} // namespace roost::fleet
