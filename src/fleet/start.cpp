#include "roost/fleet/start.h"

#include <future>

#include "roost/config/adapter.h"
#include "roost/fleet/checkpoints.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/limits.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/ports.h"
#include "roost/fleet/tree_builder.h"
#include "roost/ipc/client.h"
#include "roost/store/projects.h"
#include "roost/tmux/server.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"

namespace roost::fleet {
namespace {

constexpr std::size_t max_slug = 32;

fs::path existing_folder(const fs::path& given) {
    std::error_code error;
    const fs::path dir = fs::canonical(given.empty() ? "." : given, error);
    if (error || !fs::is_directory(dir)) {
        throw Error(formatted("cannot start in {}: {}", given.empty() ? "the current folder" : show_path(given),
                              error ? error.message() : "it is not a folder"));
    }
    if (!is_utf8(dir.native())) {
        throw Error(formatted("cannot start in {}: its name is not UTF-8", show_path(dir)), "Rename the folder.");
    }
    return dir;
}

/// One start, from the request to the saved record. Nothing is made before `run`.
class Start {
public:
    Start(const StartRequest& request, Console& console) : m_request(request), m_console(console) {
        check_request(request);
        std::future<tmux::Version> tmux_found = std::async(std::launch::async, tmux::require_tmux);
        locate();
        tmux_found.get();
        m_settings = settings_for(m_record.project, console);
        m_record.agent =
            request.exec ? "" : (request.agent.empty() ? config::default_agent(m_settings) : request.agent);
        agents::check_launchable(m_settings, m_record);
        settle_abandoned_starts(console);
        if (m_repository && wants_tree()) {
            require_approval(m_settings, Act::make_tree, "make a tree in " + show_path(m_record.project));
            m_builder.emplace(*m_repository, m_settings, request, console);
            m_builder->find_furnishings();
            or_main_checkout([&] { m_builder->find_start(); });
        }
    }

    const store::Record& record() const { return m_record; }

    /// Returns the agent if it was to be launched.
    std::optional<store::AgentView> run(bool launching) {
        const InterruptGuard guard;
        const Claim claim = claim_id();
        std::optional<store::AgentView> agent;
        try {
            std::optional<Seat> seat;
            if (launching) {
                m_record.parent = seat.emplace(m_settings, m_record.id, m_request.parent).parent();
            }
            make(claim);
            launching ? void(agent = launch_agent()) : ipc::reload({m_record.id});
        } catch (const std::exception&) {
            give_up(claim);
            throw;
        }
        claim.keep();
        if (m_builder) {
            m_builder->finish();
        }
        return agent;
    }

private:
    const StartRequest& m_request;
    Console& m_console;
    store::Record m_record{.task = m_request.task,
                           .model = m_request.model,
                           .args = m_request.args,
                           .exec = m_request.exec,
                           .request = m_request.pull_request,
                           .parent = m_request.parent};
    config::Settings m_settings;
    std::optional<git::Repository> m_repository;
    std::optional<TreeBuilder> m_builder; ///< set if it gets a tree
    bool m_launched = false;

    bool needs_tree() const { return shapes_tree(m_request) || m_request.force_worktree; }

    bool wants_tree() const {
        return needs_tree() || (m_settings.worktrees && !m_request.no_worktree && !m_request.exec);
    }

    void locate() {
        if (!m_request.share_with.empty()) {
            const store::Record owner = store::load_record(m_request.share_with);
            m_record.dir = existing_folder(owner.dir);
            m_record.project = owner.project;
            m_record.git_dir = owner.git_dir;
            m_record.tree = owner.tree;
            m_record.shares_tree = owner.tree.has_value();
            return;
        }
        m_record.dir = existing_folder(m_request.dir);
        find_repository();
        if (m_repository) {
            m_record.project = m_repository->project;
            m_record.git_dir = m_repository->common_dir;
        } else if (needs_tree()) {
            throw Error(formatted("cannot make a tree: {} is not in a git repository", show_path(m_record.dir)),
                        "Start from a repository, or name one with --dir.");
        }
    }

    void find_repository() {
        try {
            m_repository = git::find_repository(m_record.dir);
        } catch (const Error& error) {
            if (needs_tree() || !(m_request.no_worktree || m_request.exec || m_request.allow_main)) {
                throw Error(error.what(), needs_tree() ? "" : "To run in this folder as it is, add --no-worktree.");
            }
        }
    }

    /// A step towards the tree. If it fails, the agent runs in the main checkout where that was allowed.
    void or_main_checkout(const std::function<void()>& step) {
        try {
            step();
        } catch (const Error& error) {
            if (needs_tree() || interrupted() || m_record.project == m_record.git_dir) {
                throw;
            }
            if (!m_request.allow_main) {
                throw Error(
                    error.what(),
                    std::string(trim(error.hint() + "\nTo run in the main checkout instead, add --allow-main.")),
                    error.code());
            }
            m_console.warn(formatted("running in the main checkout: {}", error.what()));
            m_builder.reset();
            m_record.dir = m_repository->prefix.empty() ? m_record.project : m_record.project / m_repository->prefix;
        }
    }

    std::string id_stem() const {
        const std::string request = m_request.pull_request != 0 ? formatted("pr-{}", m_request.pull_request) : "";
        for (const std::string& label : {m_request.task, request, m_builder ? m_builder->chosen_branch() : "",
                                         fs::path(m_record.agent).filename().string()}) {
            if (std::string stem = slug(label, max_slug); !stem.empty()) {
                return stem;
            }
        }
        return "agent";
    }

    Claim claim_id() {
        const bool named = !m_request.name.empty();
        const std::string stem = named ? m_request.name : id_stem();
        if (m_builder) {
            m_builder->look_at_branches(stem);
        }
        Claim claim =
            named ? Claim::exact(stem)
                  : Claim::fresh(stem, [&](const std::string& id) { return !m_builder || m_builder->is_unused(id); });
        m_record.id = claim.id();
        m_record.created = now();
        return claim;
    }

    /// The tree of a finished agent of the same name. Throws if that agent cannot give way to this one.
    std::optional<store::Tree> inherited_tree() {
        const std::string& id = m_record.id;
        const auto earlier = store::find_record(id);
        if (!earlier) {
            return std::nullopt;
        }
        if (const store::State state = ipc::get_agent(id, true).state; !store::is_finished(state)) {
            throw Error(formatted("an agent called {} exists, and is {}", id, store::name_of(state)),
                        formatted("See it with `roost attach {}`, or use another name.", id));
        }
        const bool has_tree = earlier->tree && !earlier->shares_tree;
        if (has_tree && m_builder && earlier->git_dir == m_record.git_dir) {
            m_record.adopted = earlier->adopted && path_taken(earlier->tree->path);
            return earlier->tree;
        }
        if (has_tree && path_taken(earlier->tree->path)) {
            throw Error(
                formatted("a finished agent called {} still has its tree, {}", id, show_path(earlier->tree->path)),
                formatted("Use another name, or remove that tree with `roost stop {}`.", id));
        }
        return std::nullopt;
    }

    void make(const Claim& claim) {
        const auto earlier = inherited_tree();
        assign_ports(m_settings, m_record);
        if (m_builder) {
            m_builder->plan(m_record.id, earlier);
            or_main_checkout([&] { m_builder->check_out(claim, m_record); });
        }
        const bool untouched = m_builder ? m_builder->make_ready(claim, m_record) : (claim.undo_tree(), false);
        if (!fs::is_directory(m_record.dir)) {
            const fs::path top = m_record.tree ? m_record.tree->path : m_record.project;
            m_console.warn(
                formatted("there is no {}, so the agent runs in {}", show_path(m_record.dir), show_path(top)));
            m_record.dir = top;
        }
        throw_if_interrupted();
        claim.publish(m_record);
        if (!m_record.project.empty()) {
            store::remember_project(m_record.project);
        }
        checkpoint_start(m_settings, m_record, untouched, m_console);
    }

    store::AgentView launch_agent() {
        throw_if_interrupted();
        agents::Opening opening = m_request.fork.value_or(agents::Opening{.conversation = random_uuid()});
        // A task is written for a model, and a shell that nobody chose would run its words.
        if (m_record.agent == "shell" && m_request.agent.empty() && m_settings.agent.empty() &&
            !m_request.task.empty()) {
            m_console.warn("no coding agent is on PATH, so this is your shell, and the task was not run. "
                           "See `roost doctor`, or use --exec for a command");
        } else {
            opening.prompt = m_request.task;
        }
        m_launched = true;
        return launch(m_settings, m_record, opening, m_console);
    }

    /// After Ctrl-C, whatever failed did so because of it, and that is what to report.
    void give_up(const Claim& claim) {
        // The launch may have failed after the pane opened, and a tree that an agent is at work in must stay.
        if (m_launched && store::is_live(store::load_status(m_record.id).state)) {
            claim.keep();
            return m_console.warn(formatted("{0} runs all the same; see `roost attach {0}`", m_record.id));
        }
        try {
            if (m_launched) {
                await_checkpoints(m_record.id);
            }
            claim.undo();
        } catch (const std::exception& error) {
            m_console.warn(formatted("the next start will clean up after this one: {}", error.what()));
        }
        if (interrupted()) {
            throw Error(formatted("interrupted, so {} was not started", m_record.id));
        }
    }
};

} // namespace

store::AgentView start(const StartRequest& request, Console& console) {
    return Start(request, console).run(true).value();
}

store::Record prepare(const StartRequest& request, Console& console) {
    Start prepared(request, console);
    prepared.run(false);
    return prepared.record();
}

} // namespace roost::fleet
