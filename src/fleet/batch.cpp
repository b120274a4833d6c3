#include "roost/fleet/batch.h"

#include <fcntl.h>
#include <mutex>
#include <set>
#include <unistd.h>

#include "roost/fleet/checkpoints.h"
#include "roost/fleet/limits.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/removal.h"
#include "roost/fleet/start.h"
#include "roost/fleet/turns.h"
#include "roost/git/repository.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"
#include "roost/workspace/harvest.h"

namespace roost::fleet {
namespace {

/// One progress line for all the tasks. Each warning is passed on once, and the notes of single steps are dropped.
class Board : public Console {
public:
    Board(Console& console, std::size_t tasks) : m_console(console), m_tasks(tasks) {}

    void warn(const std::string& text) override {
        const std::lock_guard lock(m_mutex);
        if (m_warned.insert(text).second) {
            m_console.warn(text);
        }
    }

    void show(const std::string& id, const std::string& activity) {
        const std::lock_guard lock(m_mutex);
        if (!m_running.contains(id)) {
            m_console.note("Started " + id);
        }
        m_running[id] = activity;
        draw();
    }

    void finish(const std::string& id, const std::function<void()>& report) {
        const std::lock_guard lock(m_mutex);
        m_running.erase(id);
        ++m_ended;
        m_console.progress("");
        report();
        draw();
    }

private:
    Console& m_console;
    std::size_t m_tasks;
    std::size_t m_ended = 0;
    std::map<std::string, std::string> m_running;
    std::set<std::string> m_warned;
    std::mutex m_mutex;

    void draw() {
        std::string line = formatted("{} of {} ended, {} running", m_ended, m_tasks, m_running.size());
        for (const auto& [id, activity] : m_running) {
            line += formatted(" · {}: {}", id, one_line(activity, 30));
        }
        m_console.progress(m_ended < m_tasks ? line : "");
    }
};

/// Throws unless the checkout is clean, leaving aside earlier patches in `out`. Returns its ignored `node_modules`.
Strings inspect_checkout(const git::Git& git, const fs::path& out) {
    Strings modules;
    Strings dirty;
    for (const std::string& entry : split(
             git.output({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"}),
             '\0')) {
        const fs::path path = entry.substr(3, entry.size() - (entry.ends_with('/') ? 4 : 3));
        const bool patch =
            entry.starts_with("??") && (git.dir() / path).parent_path() == out && path.extension() == ".patch";
        if (entry.starts_with("!!") && path.filename() == "node_modules") {
            modules.push_back(path);
        } else if (!entry.starts_with("!!") && !patch) {
            dirty.push_back(path);
        }
    }
    if (!dirty.empty()) {
        throw Error(formatted("run needs a clean checkout, and {} has {}, such as {}", show_path(git.dir()),
                              count_of(dirty.size(), "uncommitted file"), dirty.front()),
                    "The agents start from HEAD and would not see them. Commit them, or run `git stash -u`.");
    }
    return modules;
}

/// What all the tasks' starts have in common.
StartRequest common_request(const Batch& batch, const fs::path& out, Console& console) {
    const auto repository = git::find_repository(fs::current_path());
    const auto head = repository && !repository->checkout.empty() ? git::Git(".").resolve_commit("HEAD") : std::nullopt;
    if (!head) {
        throw Error(
            formatted("run needs a git checkout with a commit, and {} is in none", show_path(fs::current_path())),
            "`roost sub TASK` runs a task in a folder as it is.");
    }
    const config::Settings settings = settings_for(repository->project, console);
    if (!settings.worktrees) {
        throw Error("run gives each task its own tree, but the config says `worktrees = false`",
                    "`roost sub TASK` runs a task in the checkout.");
    }
    StartRequest request{.agent = batch.agent,
                         .model = batch.model,
                         .args = batch.args,
                         .base = *head,
                         .extra_links = inspect_checkout(git::Git(repository->checkout), out)};
    require_approval(settings, Act::make_tree, "make " + count_of(batch.tasks.size(), "temporary tree"));
    return request;
}

/// An id is free again once its agent is removed, so an earlier patch may have the name.
fs::path write_patch(const fs::path& out, const std::string& id, const std::string& patch) {
    fs::path file = out / (id + ".patch");
    for (int number = 2; path_taken(file); ++number) {
        file = out / formatted("{}.{}.patch", id, number);
    }
    write_all(open_file(file, O_WRONLY | O_CREAT | O_EXCL).get(), patch, file);
    return file;
}

/// Waits in short spells, to show what the agent is doing and to notice Ctrl-C.
Result follow(const std::string& id, Duration timeout, Board& board) {
    constexpr Duration spell = 300ms;
    for (const Time deadline = now() + timeout.count(); !interrupted();) {
        const store::Status status = store::load_status(id);
        board.show(id, status.summary.empty() ? std::string(store::name_of(status.state)) : status.summary);
        try {
            return await_result(id, spell);
        } catch (const Error& error) {
            if (error.code() != Exit::timed_out || (timeout != 0ms && now() >= deadline)) {
                throw;
            }
        }
    }
    throw Error("run was interrupted, and the agent goes on", formatted("Wait for it with `roost result {}`.", id));
}

void require_success(const Result& result) {
    const store::AgentView& agent = result.agent;
    if (agent.state == store::State::waiting) {
        throw Error("it asks: " + agent.question, formatted("Reply with `roost answer {} CHOICE`.", agent.id),
                    Exit::blocked);
    }
    if (!result.failure.empty()) {
        throw Error(result.failure, formatted("See `roost logs {}`.", agent.id));
    }
}

/// The agent and the children in its tree are ended first, so that nothing is written after the patch is made.
void collect(TaskOutcome& outcome, const fs::path& out, Console& console) {
    const store::Record record = store::load_record(outcome.id);
    const Strings ids = with_guests(record);
    if (ids.size() > 1) {
        require_at_rest(outcome.id); // a child may still be at work
    }
    for (const std::string& id : ids) {
        ipc::close(id);
    }
    workspace::Harvest harvest = workspace::harvest(record);
    outcome.commit = harvest.commit;
    outcome.changes = std::move(harvest.changes);
    outcome.patch = write_patch(out, outcome.id, harvest.patch);
    if (!harvest.left_out.empty()) {
        throw Error("its patch lacks the work in " + join(harvest.left_out, ", "), "That is still in its tree.");
    }
    const RemovalRequest request{.kind = RemovalRequest::Kind::stop,
                                 .ids = ids,
                                 .fetch = false,
                                 .remove_branch = true,
                                 .remove_record = true,
                                 .saved_work = harvest.commit};
    for (const Removal& removal : carry_out(plan_removal(request, console), console)) {
        if (removal.id == outcome.id) {
            outcome.kept = removal.worktree == Fate::kept;
            outcome.problem = join(remarks_on(removal), "\n");
        }
    }
}

TaskOutcome run_task(const StartRequest& request, Duration timeout, const fs::path& out, Board& board) {
    TaskOutcome outcome{.task = request.task};
    try {
        throw_if_interrupted();
        outcome.id = start(request, board).id;
        outcome.kept = true;
        const Result result = follow(outcome.id, timeout, board);
        outcome.answer = result.answer;
        require_success(result);
        collect(outcome, out, board);
    } catch (const Error& error) {
        outcome.exit = error.code();
        outcome.problem = trim(formatted("{}\n{}", error.what(), error.hint()));
    } catch (const std::exception& error) {
        outcome.exit = Exit::failed;
        outcome.problem = error.what();
    }
    return outcome;
}

fs::path patch_folder(const fs::path& chosen) {
    const std::string stamp = replace_all(format_time(now()), ":", "");
    const fs::path folder =
        fs::weakly_canonical(fs::absolute(chosen.empty() ? data_dir() / "patches" / stamp : chosen));
    return folder.has_filename() ? folder : folder.parent_path();
}

} // namespace

std::vector<TaskOutcome> run_batch(const Batch& batch, Console& console,
                                   const std::function<void(const TaskOutcome&)>& on_outcome) {
    const fs::path out = patch_folder(batch.out);
    Board board(console, batch.tasks.size());
    const StartRequest common = common_request(batch, out, board);
    std::error_code ignored;
    fs::create_directories(out, ignored);
    if (access((out / ".").c_str(), W_OK) != 0) {
        throw_errno("cannot write patches to " + show_path(out));
    }
    // Only the trees made here are removed, so no second yes is needed for that.
    const Granted making(Act::make_tree);
    const Granted removing(Act::remove_tree);
    const InterruptGuard guard;
    std::vector<TaskOutcome> outcomes(batch.tasks.size());
    const auto work = [&](std::size_t index) {
        StartRequest request = common;
        request.task = batch.tasks[index];
        outcomes[index] = run_task(request, batch.timeout, out, board);
        board.finish(outcomes[index].id, [&] { on_outcome(outcomes[index]); });
    };
    parallel_for(outcomes.size(), work, batch.jobs);
    return outcomes;
}

} // namespace roost::fleet
