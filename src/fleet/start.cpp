#include "roost/fleet/start.h"

#include <fmt/format.h>

#include "roost/config/adapter.h"
#include "roost/fleet/claim.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/limits.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/ports.h"
#include "roost/ipc/client.h"
#include "roost/tmux/server.h"
#include "roost/util/error.h"
#include "roost/util/interrupt.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"
#include "roost/workspace/make_tree.h"

namespace roost::fleet {

store::AgentView start(const StartRequest& request, Console& console) {
    tmux::require_tmux();
    store::Record record{.task = request.task,
                         .model = request.model,
                         .args = request.args,
                         .exec = request.exec,
                         .parent = request.parent,
                         .created = now()};
    record.dir = fs::canonical(request.dir.empty() ? fs::current_path() : request.dir);
    if (!request.share_with.empty()) {
        const store::Record owner = store::load_record(request.share_with);
        record.dir = owner.dir;
        record.tree = owner.tree;
        record.shares_tree = owner.tree.has_value();
    }
    const auto repository = git::find_repository(record.dir);
    if (repository) {
        record.project = repository->project;
        record.git_dir = repository->common_dir;
    }
    const config::Settings settings = settings_for(record.project, console);
    record.agent = request.exec ? "" : (request.agent.empty() ? config::default_agent(settings) : request.agent);
    agents::check_launchable(settings, record);
    const bool wants_tree = repository && request.share_with.empty() &&
                            (request.force_worktree || (settings.worktrees && !request.no_worktree && !request.exec));
    if (wants_tree) {
        require_approval(settings, Act::make_tree, "make a tree in " + show_path(record.project));
    }
    const std::string stem = slug(request.task, 32);
    const InterruptGuard guard;
    const Claim claim = request.name.empty()
                            ? Claim::fresh(stem.empty() ? "agent" : stem, [](const std::string&) { return true; })
                            : Claim::exact(request.name);
    record.id = claim.id();
    try {
        const Seat seat(settings, record.id, request.parent);
        record.parent = seat.parent();
        assign_ports(settings, record);
        if (wants_tree) {
            const workspace::Source source(*repository);
            auto plan =
                workspace::plan_tree(source, workspace::trees_dir(settings, record.project), record.id,
                                     workspace::from_base(source, settings, request.base, request.fetch, console),
                                     workspace::branches_like(source.git, workspace::branch_for(record.id)));
            record.tree = plan.tree;
            claim.note_tree(record, plan.present);
            if (plan.present != workspace::Present::tree) {
                workspace::make_tree(source, plan, console);
            }
            record.tree = plan.tree;
            record.dir = repository->prefix.empty() ? plan.tree.path : plan.tree.path / repository->prefix;
        }
        claim.publish(record);
        agents::Opening opening = request.fork.value_or(agents::Opening{.conversation = random_uuid()});
        opening.prompt = request.task;
        store::AgentView view = launch(settings, record, opening, console);
        claim.keep();
        return view;
    } catch (const std::exception&) {
        claim.undo();
        throw;
    }
}

} // namespace roost::fleet
