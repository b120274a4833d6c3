#include "roost/store/retention.h"

#include <climits>

#include "roost/util/lines.h"

namespace roost::store {
namespace {

/// Where it was made, or wherever `git worktree move` has put it.
bool tree_remains(const Tree& tree) {
    const auto moved_to = tree.admin_dir.empty() ? "" : read_bytes(tree.admin_dir / "gitdir", 0, PATH_MAX);
    return path_taken(tree.path) || (!moved_to.empty() && path_taken(tree.admin_dir / trim(moved_to)));
}

} // namespace

bool is_past_retention(const Record& record, const Status& status, std::int64_t retention_days, Time time) {
    const Time ended = record.ended != 0 ? record.ended : status.since;
    const bool old = ended != 0 && Duration(time - ended) > retention_days * 24h;
    return retention_days > 0 && old && is_finished(status.state) && !record.pinned &&
           !(record.tree && tree_remains(*record.tree));
}

} // namespace roost::store
