#pragma once

#include <map>

#include "roost/util/loop.h"

namespace roost::ui {

/// Runs roost's verbs behind the screen. Each has a session of its own and writes to unnamed files, so it cannot draw
/// or prompt on the terminal, and it runs to its end whatever becomes of the dashboard.
class Runner {
public:
    struct Task {
        Strings args;
        std::string input;
        bool launches = false; ///< it may start an agent, or the user's own commands
        /// Optional: runs off the loop before `done`, for output that is slow to take in.
        std::function<void(const Outcome&)> digest;
        std::function<void(const Outcome&)> done;
    };

    /// `in_popup`: no shell is behind us, so the user's environment has to come from a login shell.
    explicit Runner(bool in_popup);

    /// `done` always comes, also if the verb cannot start.
    void run(Task task);

    /// Calls back with the user's environment, at once if that is known.
    void with_environment(std::function<void(const Environment&)> use);

private:
    struct Child {
        Task task;
        Fd out;
        Fd err;
    };

    std::optional<Environment> m_environment;
    std::vector<std::function<void(const Environment&)>> m_awaiting_environment;
    std::map<pid_t, std::shared_ptr<Child>> m_children;
    loop::SignalWatch m_child_ended;

    void start(const Task& task, const std::optional<Environment>& environment);
    void reap();
};

/// What a verb that failed said, less the program's name.
std::string complaint(const Outcome& outcome);

/// The command line of a verb. `host` is empty for this machine.
Strings verb_on(const std::string& host, const Strings& words);

/// `roost ARGS...`
Strings roost_argv(const Strings& args);

} // namespace roost::ui
