#include "roost/workspace/survey.h"

#include "roost/git/changes.h"
#include "roost/store/fields.h"
#include "roost/store/insights.h"
#include "roost/workspace/checkpoint.h"
#include "roost/workspace/history.h"

namespace roost::workspace {

// The JSON library finds these by the namespace of the type.
using store::from_json; // NOLINT(misc-unused-using-decls)
using store::to_json;   // NOLINT(misc-unused-using-decls)

template <class Io>
void fields(Io& io, Survey& survey) {
    io("head", survey.head);
    io("tree", survey.tree);
    io("skipped", survey.skipped);
    io.time("time", survey.time);
}

namespace {

fs::path survey_file(const std::string& id) {
    return store::record_dir(id) / "survey.json";
}

} // namespace

Survey load_survey(const std::string& id) {
    return store::load_or_default<Survey>(survey_file(id));
}

void forget_survey(const std::string& id) {
    fs::remove(survey_file(id));
}

void save_survey(const git::Git& git, const store::Record& record, const config::Settings& settings,
                 const Snapshot& snapshot) {
    const Survey last = load_survey(record.id);
    std::optional<git::LineCounts> lines;
    if (last.head != snapshot.head || last.tree != snapshot.tree) {
        const std::string start = find_work_start(git, record.tree.value(), settings.main_branch, snapshot.head);
        lines = git::total_lines(git::count_changes(git, start, snapshot.tree));
    }
    store::update_insights(record.id, [&](store::Insights& insights) {
        insights.dirty = !snapshot.uncommitted.empty();
        if (lines) {
            insights.added = lines->added;
            insights.removed = lines->removed;
        }
    });
    write_file(survey_file(record.id), dump_json(Survey{snapshot.head, snapshot.tree, snapshot.skipped, now()}) + "\n");
}

void survey_tree(const store::Record& record, const config::Settings& settings) {
    const RecordStore objects(record);
    save_survey(objects.git(), record, settings, objects.snapshot(settings));
}

} // namespace roost::workspace
