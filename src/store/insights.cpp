#include "roost/store/insights.h"

#include "roost/store/insight_fields.h"
#include "roost/store/record.h"

namespace roost::store {

Insights load_insights(const std::string& id) {
    return load_or_default<Insights>(record_dir(id) / "insights.json");
}

bool update_insights(const std::string& id, const std::function<void(Insights&)>& change) {
    if (!path_taken(record_dir(id))) {
        return false;
    }
    const FileLock lock(record_dir(id) / ".lock");
    const Insights before = load_insights(id);
    Insights after = before;
    change(after);
    if (after == before) {
        return false;
    }
    write_file(record_dir(id) / "insights.json", dump_json(after, true) + "\n");
    return true;
}

} // namespace roost::store
