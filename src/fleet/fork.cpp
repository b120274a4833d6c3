#include "roost/fleet/fork.h"

#include "roost/agents/conversation.h"
#include "roost/agents/gemini.h"
#include "roost/agents/memory.h"
#include "roost/fleet/start.h"
#include "roost/fleet/turns.h"
#include "roost/ipc/client.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/workspace/snapshot.h"

namespace roost::fleet {
namespace {

constexpr std::size_t stem_length = 50;

std::string free_name(const std::string& source) {
    for (int number = 1;; ++number) {
        std::string name = source.substr(0, stem_length) + "-fork" + (number == 1 ? "" : formatted("-{}", number));
        if (!path_taken(store::record_dir(name))) {
            return name;
        }
    }
}

agents::Opening copy_of(const config::Adapter& adapter, const store::Record& source) {
    if (source.exec || adapter.fork.empty()) {
        throw Error(
            formatted("cannot fork {}: {}", source.id,
                      source.exec ? "it is a command" : formatted("the agent {} has no `fork` command", source.agent)),
            "Start another with `roost new`.");
    }
    const store::Status status = store::load_status(source.id);
    agents::Opening opening{agents::Opening::Kind::fork, status.conversation, status.transcript};
    if (const auto found = agents::find_gemini_conversation(source, status)) {
        opening.conversation = string_at(found->data, "conversation");
        opening.transcript = string_at(found->data, "transcript");
    }
    if (opening.conversation.empty() || (!adapter.transcript.empty() && recall(status, agents::Fact::blank) != 0)) {
        throw Error(formatted("cannot fork {}: it has had no turn yet", source.id),
                    formatted("Give it one with `roost send {} TEXT`.", source.id));
    }
    return opening;
}

void copy_uncommitted(const workspace::Snapshot& snapshot, const store::AgentView& copy, Console& console) {
    if (snapshot.uncommitted.empty()) {
        return;
    }
    const git::Git git(copy.worktree);
    git.output({"read-tree", "--reset", "-u", snapshot.tree});
    git.output({"read-tree", "--reset", snapshot.staged.empty() ? snapshot.head : snapshot.staged});
    if (!snapshot.skipped.empty()) {
        console.warn(formatted("not copied to {}: {}", copy.id, join(snapshot.skipped, ", ")));
    }
}

} // namespace

store::AgentView fork(const ForkRequest& request, Console& console) {
    store::Record source = store::load_record(request.source);
    const config::Adapter adapter = config::find_adapter(config::load_settings(source.project), source.agent);
    StartRequest start_request{.name = request.name.empty() ? free_name(source.id) : request.name,
                               .agent = source.agent,
                               .model = source.model,
                               .args = source.args,
                               .fork = copy_of(adapter, source)};
    restore_tree(source, console);
    start_request.dir = source.dir;
    std::optional<workspace::Snapshot> snapshot;
    if (source.tree && !request.same_folder && agents::forks_elsewhere(adapter)) {
        snapshot = workspace::take_snapshot(git::Git(source.tree->path), *source.tree);
        start_request.base = snapshot->head;
        start_request.force_worktree = true;
    } else {
        start_request.share_with = source.id;
        console.note(formatted("{} works in the same folder as {}", start_request.name, source.id));
    }
    // Its turn comes after its files.
    const store::AgentView copy = start(start_request, console);
    store::update_record(
        copy.id, [&](store::Record& record) { record.task = request.task.empty() ? source.task : request.task; });
    ipc::reload({copy.id});
    try {
        if (snapshot) {
            copy_uncommitted(*snapshot, copy, console);
        }
        if (!request.task.empty()) {
            send(copy.id, request.task, console);
        }
    } catch (const Error& error) {
        throw Error(formatted("{} was started, but: {}", copy.id, error.what()), error.hint(), error.code());
    }
    return ipc::get_agent(copy.id);
}

} // namespace roost::fleet
