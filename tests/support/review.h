#pragma once

#include "support/sandbox.h"

namespace roost::test {

/// A sandbox with the repository `app`, for tests that look at agents' work.
class ReviewSandbox : public Sandbox {
public:
    ReviewSandbox() { make_repository(); }

    /// Starts an agent with no task, and returns its tree once it is idle.
    fs::path start(const std::string& id, Strings args = {}) const {
        args.insert(args.begin(), {"new", "--name", id});
        return string_at(wait_for(ok(args), "idle"), "worktree");
    }

    /// Has the agent run the script as one turn, and waits for its end.
    void turn(const std::string& id, const std::string& script) const {
        const std::int64_t turns = status(id).at("turns");
        ok({"send", id, "run: " + script});
        wait_until("the turn's end", [&] { return status(id).at("turns") > turns; });
    }

    /// The turns that the toy agent was given, a line each.
    std::string turns_of(const std::string& id) const {
        return read_file_if_present(home / "toy" / string_at(status(id), "conversation")).value_or("");
    }
};

} // namespace roost::test
