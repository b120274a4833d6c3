#pragma once

#include "roost/util/process.h"

namespace roost::git {

/// The one way to run git. Inherited `GIT_*` location variables are cleared, and user config that would change an
/// answer is overridden. Cheap to copy; safe to share between threads.
class Git {
public:
    explicit Git(fs::path dir);

    const fs::path& dir() const { return m_command.dir; }

    /// The same, with one more variable, such as `GIT_INDEX_FILE`.
    Git with_env(const std::string& name, const std::string& value) const;

    /// The same for network calls that nobody watches: it never prompts, and gives up after `timeout`.
    Git unattended(Duration timeout) const;

    /// What `attempt` would run, for a caller that streams it or hands it the terminal.
    Command command(const Strings& args) const;

    Outcome attempt(const Strings& args, std::string input = {}) const;

    /// Its stdout. Throws an `Error` with git's own reason if it fails.
    std::string output(const Strings& args, std::string input = {}) const;

    /// `output` less the final newline.
    std::string line(const Strings& args, std::string input = {}) const;

    /// The commit that `revision` names, if any.
    std::optional<std::string> resolve_commit(const std::string& revision) const;

private:
    Command m_command;
};

/// Drops the variables that point git at another repository, index or object store. Agents and hooks need this too.
Environment without_repository_variables(Environment environment);

} // namespace roost::git
