#include "roost/fleet/adopt.h"

#include "roost/config/adapter.h"
#include "roost/fleet/claim.h"
#include "roost/fleet/ports.h"
#include "roost/git/repository.h"
#include "roost/ipc/client.h"
#include "roost/store/projects.h"
#include "roost/tmux/server.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"
#include "roost/util/unicode.h"

namespace roost::fleet {
namespace {

bool in_linked_tree(const git::Repository& repository) {
    return !repository.checkout.empty() && repository.checkout != repository.project;
}

/// Its base is where it left the main branch, so that `diff` shows the work that was already there.
store::Tree describe_tree(const git::Repository& repository, const config::Settings& settings) {
    const git::Git git(repository.checkout);
    const std::vector<git::Worktree> trees = git::list_worktrees(git);
    store::Tree tree{.path = repository.checkout,
                     .branch = std::string(trim(git.attempt({"branch", "--show-current"}).out)),
                     .main_hint = trees.front().branch,
                     .admin_dir = fs::canonical(git.line({"rev-parse", "--absolute-git-dir"}))};
    const git::MainBranch main = git::find_main_branch(git::list_refs(git), settings.main_branch, tree.main_hint);
    Strings merge_base{"merge-base", "HEAD", main.local, main.remote};
    std::erase(merge_base, "");
    const Outcome fork = git.attempt(merge_base);
    tree.base = fork.ok() ? std::string(trim(fork.out)) : git.resolve_commit("HEAD").value_or("");
    return tree;
}

std::optional<store::Record> owner_of(const fs::path& checkout) {
    for (store::Record& record : store::load_records()) {
        if (record.tree && !record.shares_tree && record.tree->path == checkout) {
            return std::move(record);
        }
    }
    return std::nullopt;
}

store::Record save_adopted(store::Record record, const std::string& name) {
    if (!name.empty() && path_taken(store::record_dir(name))) {
        throw Error(formatted("an agent is already called {}", name), "Choose another --name.");
    }
    const std::string label = slug((record.tree ? record.tree->path : record.dir).filename().native(), 40);
    record.id = name.empty() ? (label.empty() ? "adopted" : label) : name;
    record.adopted = true;
    return enlist(std::move(record));
}

/// The adapter whose program runs in the pane, perhaps under a shell or an interpreter.
std::string recognise_agent(const config::Settings& settings, pid_t pane_pid) {
    Strings programs;
    for (const platform::ProcessInfo& process : platform::all_processes()) {
        Strings words = process.session == pane_pid ? platform::process_arguments(process.pid) : Strings{};
        words.resize(std::min<std::size_t>(words.size(), 2));
        std::ranges::transform(words, std::back_inserter(programs), [](const fs::path& word) { return word.stem(); });
    }
    const Strings names = config::agent_names(settings);
    const auto found = std::ranges::find_if(names, [&](const std::string& name) {
        return std::ranges::contains(programs,
                                     fs::path(config::find_adapter(settings, name).command.front()).stem().native());
    });
    return found != names.end() ? *found : "shell";
}

pid_t free_pane_process(const std::string& pane) {
    const fs::path socket = tmux::caller_socket();
    const tmux::Reply reply = tmux::ask(socket, {{"display", "-p", "-t", pane, "#{?pane_dead,,#{pane_pid}}"}});
    const auto pid = parse_integer(trim(reply.output));
    if (!reply.ok || !pid) {
        throw Error(formatted("cannot adopt {}: tmux has no such live pane", pane), "`tmux list-panes -a` has them.");
    }
    for (const store::AgentView& agent : ipc::list_live_agents()) {
        if (agent.pane == pane && agent.socket == socket) {
            throw Error(formatted("the pane {} is already the agent {}", pane, agent.id));
        }
    }
    return static_cast<pid_t>(*pid);
}

store::Record describe_pane(const std::string& pane, const std::string& agent) {
    const pid_t pid = free_pane_process(pane);
    const fs::path dir =
        platform::process_directory(platform::process_info(pid).value_or(platform::ProcessInfo{}).foreground_group);
    store::Record record{.dir = dir.empty() ? platform::process_directory(pid) : dir};
    if (!fs::is_directory(record.dir)) {
        throw Error(formatted("cannot adopt {}: its folder is gone or cannot be read", pane));
    }
    const auto repository = git::find_repository(record.dir);
    const config::Settings settings = config::load_settings(repository ? repository->project : "");
    record.agent = agent.empty() ? recognise_agent(settings, pid) : agent;
    if (repository) {
        record.project = repository->project;
        record.git_dir = repository->common_dir;
    }
    if (repository && in_linked_tree(*repository)) {
        const auto owner = owner_of(repository->checkout);
        record.tree = owner ? owner->tree : describe_tree(*repository, settings);
        record.shares_tree = owner.has_value();
    }
    return record;
}

} // namespace

store::Record enlist(store::Record record) {
    const config::Settings settings = config::load_settings(record.project);
    const Claim claim = Claim::fresh(record.id, [](const std::string&) { return true; });
    record.id = claim.id();
    record.created = now();
    try {
        assign_ports(settings, record);
        claim.publish(record);
        claim.keep();
    } catch (const std::exception&) {
        claim.undo();
        throw;
    }
    ipc::reload({record.id});
    if (!record.project.empty()) {
        store::remember_project(record.project);
    }
    return record;
}

store::Record adopt_tree(const fs::path& path, const std::string& name, const std::string& agent) {
    if (!fs::is_directory(path)) {
        throw Error(formatted("cannot adopt {}: there is no such folder", show_path(path)),
                    "Give the path of a git worktree, or a pane's id such as %12.");
    }
    const auto repository = git::find_repository(path);
    if (!repository || !in_linked_tree(*repository)) {
        throw Error(formatted("cannot adopt {}: it is not a linked git worktree", show_path(fs::canonical(path))),
                    "`git worktree list` has them. `roost new --no-worktree` starts an agent in a folder as it is.");
    }
    const FileLock lock = git::lock_repository(repository->common_dir);
    if (auto owner = owner_of(repository->checkout)) {
        return std::move(*owner);
    }
    const config::Settings settings = config::load_settings(repository->project);
    return save_adopted({.agent = agent.empty() ? config::default_agent(settings) : agent,
                         .project = repository->project,
                         .git_dir = repository->common_dir,
                         .dir = repository->checkout,
                         .tree = describe_tree(*repository, settings)},
                        name);
}

store::AgentView adopt_pane(const std::string& pane, const std::string& name, const std::string& agent) {
    const store::Record record = save_adopted(describe_pane(pane, agent), name);
    try {
        return ipc::adopt_pane(record.id, pane);
    } catch (const Error&) {
        fs::remove_all(store::record_dir(record.id));
        ipc::reload({record.id});
        throw;
    }
}

} // namespace roost::fleet
