#include "roost/fleet/move.h"

#include "roost/agents/conversation.h"
#include "roost/agents/memory.h"
#include "roost/agents/origin.h"
#include "roost/config/adapter.h"
#include "roost/fleet/adopt.h"
#include "roost/fleet/checkpoints.h"
#include "roost/fleet/keyboard.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/limits.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/parking.h"
#include "roost/fleet/start.h"
#include "roost/git/repository.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"

namespace roost::fleet {
namespace {

fs::path top_of(const store::Record& record) {
    return record.tree ? record.tree->path : (record.project.empty() ? record.dir : record.project);
}

void check_movable(const config::Settings& settings, const store::Record& record) {
    const std::string hint =
        formatted("Start an agent there with `roost new`, and show it `roost logs {}`.", record.id);
    if (!agents::can_resume(settings, record) || !agents::can_move(settings, record)) {
        throw Error(formatted("cannot move {}: {} cannot resume a conversation in another directory", record.id,
                              record.exec ? "a shell command" : record.agent),
                    hint);
    }
    const store::Status status = store::load_status(record.id);
    // Until its first turn, a fork is resumed by forking again.
    if (!config::find_adapter(settings, record.agent).fork_moves && agents::recall(status, agents::Fact::blank) != 0 &&
        !agents::load_origin(record.id).fork_source.empty()) {
        throw Error(formatted("cannot move {}: it is a fork that has had no turn yet", record.id),
                    formatted("Give it one with `roost send {} TEXT`.", record.id));
    }
    if (record.adopted && status.conversation.empty()) {
        throw Error(formatted("cannot move {}: roost does not know its conversation", record.id), hint);
    }
}

/// The folder that `target` stands for; empty for a new tree. An exact id wins over a folder, and that over a prefix.
fs::path find_destination(const store::Record& record, const std::string& target) {
    if (target == "new" && record.project.empty()) {
        throw Error(
            formatted("cannot make a tree for {}: {} is not in a git repository", record.id, show_path(record.dir)));
    }
    if (target == "new") {
        return {};
    }
    const bool is_path = !store::is_valid_id(target) || (!store::find_record(target) && fs::is_directory(target));
    const fs::path dir = is_path ? expand_home(target) : store::load_record(resolve_id(target)).dir;
    if (!fs::is_directory(dir)) {
        throw Error(formatted("cannot move {} to {}: there is no such folder", record.id, show_path(dir)),
                    "--to takes an agent's id, a path, or `new`.");
    }
    if (fs::canonical(dir) == record.dir) {
        throw Error(formatted("{} is already in {}", record.id, show_path(record.dir)));
    }
    return fs::canonical(dir);
}

/// A record that holds only a place. Its id is that of the agent whose tree this is, if any.
store::Record place_at(const fs::path& dir) {
    const auto repository = git::find_repository(dir);
    if (!repository) {
        return {.dir = dir};
    }
    store::Record place = repository->checkout.empty() || repository->checkout == repository->project
                              ? store::Record{.project = repository->project, .git_dir = repository->common_dir}
                              : adopt_tree(dir);
    place.dir = dir;
    place.shares_tree = place.tree.has_value();
    return place;
}

store::Record new_place(const store::Record& record, Console& console) {
    const Granted making(Act::make_tree);
    const fs::path from = fs::is_directory(record.dir) ? record.dir : record.project;
    return prepare({.task = record.id,
                    .agent = record.agent,
                    .dir = from,
                    .base = git::Git(from).resolve_commit("HEAD").value_or(""),
                    .force_worktree = true},
                   console);
}

/// Overwrites nothing: where a different plan has the name, the copy gets the agent's id in front.
void copy_plans(const store::Record& record, const fs::path& top) {
    const fs::path from = top_of(record) / ".roost/plans";
    if (!fs::is_directory(from)) {
        return;
    }
    for (const fs::directory_entry& plan : fs::recursive_directory_iterator(from)) {
        if (!plan.is_regular_file()) {
            continue;
        }
        const auto holds_it = [&](const fs::path& file) {
            return fs::is_regular_file(file) && read_file(file) == read_file(plan);
        };
        fs::path to = top / ".roost/plans" / plan.path().lexically_relative(from);
        while (path_taken(to) && !holds_it(to)) {
            to.replace_filename(record.id + "-" + to.filename().native());
        }
        fs::create_directories(to.parent_path());
        fs::copy_file(plan, to, fs::copy_options::skip_existing);
    }
}

/// Gives the agent's own tree a record of its own, so that it can still be listed, landed and removed.
void leave_tree(const store::Record& record, Console& console) {
    const store::Record left = enlist({.id = record.id.substr(0, 54) + "-old",
                                       .task = "The tree that " + record.id + " left",
                                       .agent = record.agent,
                                       .project = record.project,
                                       .git_dir = record.git_dir,
                                       .dir = record.dir,
                                       .tree = record.tree,
                                       .adopted = record.adopted,
                                       .request = record.request});
    hand_over_checkpoints(record.id, left.id);
    console.note(formatted("Its old tree, with its files and branch, is now listed as {}.", left.id));
}

/// A model would go on using the paths in its history. Any other program, such as a shell, would take this for input.
std::string moving_note(const store::Record& record, const fs::path& dir) {
    if (config::find_adapter(config::load_settings(record.project), record.agent).transcript.empty()) {
        return {};
    }
    return formatted("You have moved from {} to {}. Work only there from now on.", record.dir.native(), dir.native());
}

void take_place(const store::Record& record, const store::Record& place, Console& console) {
    copy_plans(record, top_of(place));
    const bool same_tree = record.tree && place.tree && record.tree->path == place.tree->path;
    if (record.tree && !record.shares_tree && !same_tree) {
        leave_tree(record, console);
    }
    const std::string note = moving_note(record, place.dir);
    store::update_record(record.id, [&](store::Record& moved) {
        moved.dir = place.dir;
        moved.next_turn_note = trim(moved.next_turn_note + " " + note);
        if (!same_tree) {
            moved.project = place.project;
            moved.git_dir = place.git_dir;
            moved.tree = place.tree;
            moved.shares_tree = place.shares_tree;
            moved.adopted = false;
            moved.request = 0;
        }
        // A new tree was set up with ports of its own, and may have them written into it.
        if (place.tree && !place.shares_tree) {
            moved.port = place.port;
            moved.ports = place.ports;
        }
    });
    store::update_insights(record.id, [](store::Insights& insights) { insights = {}; });
    ipc::reload({record.id});
}

bool is_busy(const store::AgentView& agent) {
    return agent.state < store::State::idle;
}

void require_rest(const std::string& id, bool wait) {
    if (wait) {
        ipc::wait_until({id}, [](const std::vector<store::AgentView>& agents) { return !is_busy(agents.front()); });
    } else if (const store::AgentView agent = ipc::get_agent(id, true); is_busy(agent)) {
        throw Error(formatted("cannot move {}: it is {}", id, store::name_of(agent.state)),
                    "Add --wait to move it when its turn ends.", Exit::blocked);
    }
}

/// Parks it, so that no draft or background work is lost. The lock keeps a `send` from resuming it where it was.
FileLock close_for_move(const std::string& id) {
    try {
        if (store::is_live(ipc::get_agent(id).state)) {
            park_safely(id, agents::ProcessTable(platform::all_processes()), false);
        }
    } catch (const Error& error) {
        throw Error(formatted("{} was not moved: {}", id, error.what()), error.hint(), error.code());
    }
    FileLock lock(keyboard_lock(id));
    if (store::is_live(ipc::get_agent(id).state)) {
        throw Error(formatted("cannot move {}: it was resumed meanwhile", id), "Try again.", Exit::blocked);
    }
    return lock;
}

/// Closing the pane would end this process too, so another one, outside the pane, does the move that was approved.
void move_after_turn(const std::string& id, const fs::path& destination) {
    Environment outside = current_environment();
    outside.erase("ROOST_ID");
    outside.erase("TMUX_PANE");
    spawn_detached(
        {.argv = {platform::executable(), "move", id, "--wait", "--to", destination.empty() ? "new" : destination},
         .dir = "/",
         .environment = outside},
        store::record_dir(id) / "move.log");
}

} // namespace

std::optional<store::AgentView> move(const std::string& id, const std::string& target, bool wait, Console& console) {
    const store::Record record = store::load_record(id);
    const config::Settings settings = settings_for(record.project, console);
    check_movable(settings, record);
    const fs::path destination = find_destination(record, target);
    require_approval(settings, Act::move,
                     formatted("move {} to {}", id, destination.empty() ? "a new tree" : show_path(destination)));
    if (id == calling_agent()) {
        move_after_turn(id, destination);
        return std::nullopt;
    }
    require_rest(id, wait);
    const auto alone = FileLock::try_lock(store::record_dir(id) / ".moving");
    if (!alone || store::load_record(id).dir != record.dir) {
        throw Error(formatted("cannot move {}: another move came first", id), "", Exit::blocked);
    }
    const FileLock keyboard = close_for_move(id);
    const store::Record place = destination.empty() ? new_place(record, console) : place_at(destination);
    take_place(record, place, console);
    if (destination.empty()) {
        // That record only held the new tree until the agent took it.
        hand_over_checkpoints(place.id, id);
        fs::remove_all(store::record_dir(place.id));
        ipc::reload({place.id});
    }
    return resume(id, "", console);
}

} // namespace roost::fleet
