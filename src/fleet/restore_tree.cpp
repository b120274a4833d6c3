#include "roost/fleet/lookup.h"
#include "roost/fleet/tree_builder.h"
#include "roost/ipc/client.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/paths.h"

namespace roost::fleet {
namespace {

git::Repository repository_for(const store::Record& record) {
    const std::string gone = formatted("the tree of {}, {}, is gone", record.id, show_path(record.tree->path));
    if (record.shares_tree || record.tree->token.empty()) {
        throw Error(gone, record.shares_tree ? "Resume the agent that it belongs to first."
                                             : "roost did not make it; `git worktree add` brings it back.");
    }
    auto repository = path_taken(record.project) ? git::find_repository(record.project) : std::nullopt;
    if (!repository) {
        throw Error(formatted("{}, and so is its repository, {}", gone, show_path(record.project)));
    }
    return std::move(*repository);
}

} // namespace

void restore_tree(store::Record& record, Console& console) {
    if (!record.tree || (path_taken(record.tree->path) && !path_taken(workspace::unready_mark(*record.tree)))) {
        return;
    }
    const StartRequest request;
    settle_abandoned_starts(console);
    TreeBuilder builder(repository_for(record), settings_for(record.project, console), request, console);
    builder.find_furnishings();
    const InterruptGuard guard;
    const Claim claim = Claim::exact(record.id);
    try {
        builder.plan_return(*record.tree);
        console.note(formatted("Restoring the tree of {}, on {}", record.id, record.tree->branch));
        store::Record made = record;
        builder.check_out(claim, made);
        builder.make_ready(claim, made);
        record = store::update_record(record.id, [&](store::Record& saved) {
            saved.tree = made.tree;
            saved.dir = fs::is_directory(saved.dir) ? saved.dir : made.dir;
        });
    } catch (const std::exception&) {
        claim.undo();
        throw;
    }
    claim.keep();
    ipc::reload({record.id});
}

} // namespace roost::fleet
