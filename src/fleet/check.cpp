#include "roost/fleet/check.h"

#include <deque>

#include "roost/agents/launch.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"
#include "roost/workspace/furnish.h"
#include "roost/workspace/make_tree.h"

namespace roost::fleet {
namespace {

/// No agent's id can start like this.
constexpr std::string_view trial_prefix = "@land-";
constexpr std::size_t kept_lines = 40;

/// Passes everything on, and remembers the last notes.
class Tail : public Console {
public:
    explicit Tail(Console& console) : m_console(console) {}

    void note(const std::string& text) override {
        m_console.note(text);
        m_lines.push_back(printable(text.substr(0, 300)));
        if (m_lines.size() > kept_lines) {
            m_lines.pop_front();
        }
    }
    void warn(const std::string& text) override { m_console.warn(text); }
    void progress(const std::string& text) override { m_console.progress(text); }

    std::string text() const { return join({m_lines.begin(), m_lines.end()}, "\n"); }

private:
    Console& m_console;
    std::deque<std::string> m_lines;
};

/// Also those that a killed `land` left.
void remove_trial_trees(const workspace::Source& source, const fs::path& folder, Console& console) {
    for (const git::Worktree& tree : git::list_worktrees(source.git)) {
        if (tree.path.parent_path() == folder && tree.path.filename().native().starts_with(trial_prefix)) {
            const FileLock lock = git::lock_repository(source.repository.common_dir);
            const Outcome outcome = source.git.attempt({"worktree", "remove", "--force", "--force", tree.path});
            if (!outcome.ok()) {
                console.warn(formatted("the check's tree {} stays: {}", show_path(tree.path), outcome.reason()));
            }
        }
    }
}

void make_trial_tree(const workspace::Source& source, const store::Tree& tree) {
    {
        const FileLock lock = git::lock_repository(source.repository.common_dir);
        source.git.output({"worktree", "add", "--quiet", "--no-checkout", "--detach", "--", tree.path, tree.base});
    }
    git::Git(tree.path).output({"reset", "--quiet", "--hard", "--no-recurse-submodules"});
}

std::optional<CheckFailure> run_trial(const workspace::Source& source, const config::Settings& settings,
                                      store::Record trial, Console& console) {
    store::Tree& tree = trial.tree.value();
    const auto furnishings = workspace::find_furnishings(source.repository, settings, console);
    console.progress("Checking out the result for " + trial.id);
    make_trial_tree(source, tree);
    const Environment environment = agents::agent_environment(trial, current_environment());
    workspace::run_checkout_hook(source, tree, environment, console);
    workspace::furnish(furnishings, trial.git_dir, tree, console);
    Tail tail(console);
    try {
        const int status = workspace::run_check(settings.setup, settings.check, tree.path, environment, tail);
        if (status == 0) {
            return std::nullopt;
        }
        return CheckFailure{formatted("the check `{}` failed with status {}", one_line(settings.check, 200), status),
                            tail.text()};
    } catch (const Error& error) {
        throw_if_interrupted();
        return CheckFailure{error.what(), tail.text()};
    }
}

} // namespace

std::optional<CheckFailure> check_commit(const config::Settings& settings, const store::Record& record,
                                         const std::string& commit, Console& console) {
    const workspace::Source source(git::find_repository(record.project).value());
    const fs::path folder = fs::weakly_canonical(workspace::trees_dir(settings, record.project));
    store::Record trial = record;
    trial.dir = folder / (std::string(trial_prefix) + random_hex(4));
    trial.tree = {.path = trial.dir, .base = commit};
    try {
        auto failure = run_trial(source, settings, std::move(trial), console);
        remove_trial_trees(source, folder, console);
        return failure;
    } catch (const std::exception&) {
        remove_trial_trees(source, folder, console);
        throw;
    }
}

} // namespace roost::fleet
