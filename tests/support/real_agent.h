#pragma once

#include "support/sandbox.h"

namespace roost::test {

/// Where `scripts/test-agents` installed the programs, read before a `Sandbox` replaces the environment.
struct InstalledAgents {
    InstalledAgents();
    fs::path programs;
    fs::path node;
};

/// A sandbox whose default agent is a real one, past its first-run screens and talking to the mock model.
class RealAgent : private InstalledAgents, public Sandbox {
public:
    explicit RealAgent(std::string cli, const std::string& settings = "trust = true\n");
    ~RealAgent();

    const std::string name;

    /// Starts it so that it asks before it writes a file.
    void start(const std::string& id, const std::string& task) const;

    /// Sends a turn and returns its answer.
    std::string turn(const std::string& id, const std::string& text) const;
    Outcome result(const std::string& id) const { return roost({"result", id, "--timeout", "90"}); }

    /// The newest user message of each request that the model has had.
    Strings prompts() const;

    /// The agent's pane and status, to show when a check fails.
    std::string describe(const std::string& id) const;

private:
    pid_t m_model = 0;
};

} // namespace roost::test
