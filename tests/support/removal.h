#pragma once

#include "support/sandbox.h"

namespace roost::test {

/// A sandbox with a repository, for tests that remove agents.
class RemovalBox : public Sandbox {
public:
    RemovalBox();

    /// Starts an agent that ends at once, and returns its tree.
    fs::path finished(const std::string& id, const Strings& more_args = {}) const;

    fs::path tree(const std::string& id) const;

    /// `sh` in `app`, where `$W` is the tree of the agent `a`, and `squash [BRANCH]` lands that agent's branch.
    std::string play(const std::string& script) const;

    /// The row for `id` that the verb prints with `--force --json`; null if it has none.
    Json row(Strings args, const std::string& id = "a") const;

    bool has_branch(const std::string& name) const;
    bool has_record(const std::string& id) const;

    /// Frees space now, as the daemon will anyway.
    void tidy() const { ok({"tidy-trash"}); }

    /// Has git forget all that no ref holds.
    void collect_garbage() const;

private:
    mutable std::map<std::string, fs::path> m_trees;
};

/// The kind, mode and bytes of everything below a folder but other folders, by path.
std::map<std::string, std::string> read_tree(const fs::path& folder);

} // namespace roost::test
