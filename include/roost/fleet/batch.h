#pragma once

// `roost run`: tasks in parallel, each in a temporary tree, each ending as a patch.

#include "roost/git/changes.h"
#include "roost/util/console.h"
#include "roost/util/error.h"

namespace roost::fleet {

struct Batch {
    Strings tasks;
    std::string agent;
    std::string model;
    Strings args;
    std::size_t jobs = 1;
    Duration timeout{0}; ///< for each task; zero: none
    fs::path out;        ///< for the patches; empty: a new folder in roost's data folder
};

struct TaskOutcome {
    std::string task;
    std::string id; ///< empty if it could not start
    Exit exit = Exit::done;
    std::string answer;
    std::string problem; ///< why there is no patch, or what was kept or trashed, and the next step
    bool kept = false;   ///< its tree is still there
    fs::path patch;
    std::string commit; ///< holds the tree's last state
    git::Changes changes;
};

/// Runs them from the working directory's HEAD, and returns the outcomes in the order of the tasks.
/// `on_outcome` hears of each as it ends, one at a time. Throws, having started nothing, if none could run.
std::vector<TaskOutcome> run_batch(const Batch& batch, Console& console,
                                   const std::function<void(const TaskOutcome&)>& on_outcome);

} // namespace roost::fleet
