#include "roost/ui/runner.h"

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

#include "roost/util/login.h"
#include "roost/util/platform.h"
#include "roost/util/streams.h"

namespace roost::ui {
namespace {

std::string content_of(const Fd& file) {
    lseek(file.get(), 0, SEEK_SET);
    return read_all(file.get(), "a command's output");
}

} // namespace

std::string complaint(const Outcome& outcome) {
    const std::string said = trim(outcome.err + outcome.out).empty() ? outcome.reason() : outcome.out + outcome.err;
    return std::string(trim(replace_all("\n" + said, "\nroost: ", "\n")));
}

Strings verb_on(const std::string& host, const Strings& words) {
    Strings args{"--host", host.empty() ? "local" : host};
    append(args, words);
    return args;
}

Strings roost_argv(const Strings& args) {
    Strings argv{platform::executable()};
    append(argv, args);
    return argv;
}

Runner::Runner(bool in_popup) : m_child_ended(SIGCHLD, [this] { reap(); }) {
    if (!in_popup) {
        m_environment = current_environment();
    }
}

void Runner::with_environment(std::function<void(const Environment&)> use) {
    if (m_environment) {
        return use(*m_environment);
    }
    m_awaiting_environment.push_back(std::move(use));
    if (m_awaiting_environment.size() > 1) {
        return;
    }
    const auto found = std::make_shared<Environment>(current_environment());
    loop::in_background([found] { *found = login_environment(); },
                        [this, found] {
                            m_environment = *found;
                            for (const auto& waiting : std::exchange(m_awaiting_environment, {})) {
                                waiting(*found);
                            }
                        });
}

void Runner::run(Task task) {
    if (task.launches) {
        with_environment([this, task](const Environment& environment) { start(task, environment); });
    } else {
        start(task, m_environment);
    }
}

void Runner::start(const Task& task, const std::optional<Environment>& environment) {
    try {
        const Fd in = unnamed_file(task.input);
        auto child = std::make_shared<Child>(Child{task, unnamed_file(), unnamed_file()});
        const Command command{.argv = roost_argv(task.args), .environment = environment, .own_session = true};
        const pid_t pid = spawn(command, {in.get(), child->out.get(), child->err.get()});
        m_children[pid] = std::move(child);
    } catch (const std::exception& error) {
        const Outcome failure{.status = 1, .err = error.what()};
        loop::in_background([task, failure] { task.digest ? task.digest(failure) : void(); },
                            [task, failure] { task.done(failure); });
    }
}

void Runner::reap() {
    std::erase_if(m_children, [](const auto& entry) {
        int status = 0;
        if (waitpid(entry.first, &status, WNOHANG) != entry.first) {
            return false;
        }
        const auto outcome = std::make_shared<Outcome>(Outcome{.status = exit_status(status)});
        loop::in_background(
            [child = entry.second, outcome] {
                outcome->out = content_of(child->out);
                outcome->err = content_of(child->err);
                if (child->task.digest) {
                    child->task.digest(*outcome);
                }
            },
            [child = entry.second, outcome] { child->task.done(*outcome); });
        return true;
    });
}

} // namespace roost::ui
