#pragma once

#include "roost/config/settings.h"

namespace roost::config {

/// How to run one agent program: an `[agents.NAME]` table. The built-in ones are `data/agents/NAME.toml`.
struct Adapter {
    std::string name;
    Strings command;
    Strings resume;         ///< empty: it cannot resume, so it is never parked
    std::string transcript; ///< the format of its transcript; empty if roost cannot read it
};

const std::vector<Key<Adapter>>& adapter_keys();

/// The built-in adapters, in the order in which one is picked as the default.
Strings builtin_adapters();

/// The built-in table with the user's and the project's on top. A name with no table is a command that takes the task
/// as its last argument, and `shell` is the user's shell.
Adapter find_adapter(const Settings& settings, const std::string& name);

/// The `agent` key, else the first built-in agent on PATH, else `shell`.
std::string default_agent(const Settings& settings);

} // namespace roost::config
