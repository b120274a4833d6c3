#pragma once

#include "roost/config/settings.h"

namespace roost::config {

/// Patterns that tell an agent's state from its pane: an `[agents.NAME.screen]` table. `screen_keys` explains each.
struct ScreenPatterns {
    Strings input;
    Strings empty;
    Strings loaded;
    Strings restarts;
    Strings working;
    Strings background;
    Strings waiting;
    Strings interrupted;
    Strings error;
    Strings subject;
    Strings free_text;
};

/// How to run one agent program: an `[agents.NAME]` table. The built-in ones are `data/agents/NAME.toml`.
/// `adapter_keys` explains each field.
struct Adapter {
    std::string name;
    Strings command;
    Strings resume; ///< empty: it cannot resume, so it is never parked
    Strings fork;
    Strings untrusted;
    Strings options;
    Strings model;
    Strings trust;
    std::string trust_store;
    std::map<std::string, std::string> environment;
    std::map<std::string, std::string> traffic;
    std::string transcript; ///< the format of its transcript; empty if roost cannot read it
    std::string version;
    bool hooks = false;
    bool moves = true;
    bool fork_moves = true;
    bool rewinds = false;

    std::string ambiguous;
    std::string bang_guard;
    std::int64_t paste_limit = 0;
    Strings interrupt{"Escape"};
    Strings clear;
    Strings buttons;
    Strings free_text_keys;
    ScreenPatterns screen;
};

const std::vector<Key<Adapter>>& adapter_keys();
const std::vector<Key<ScreenPatterns>>& screen_keys();

/// The built-in adapters, in the order in which one is picked as the default.
Strings builtin_adapters();

/// The built-in table with the user's and the project's on top. A name with no table is a command that takes the task
/// as its last argument, and `shell` is the user's shell.
Adapter find_adapter(const Settings& settings, const std::string& name);

/// The built-in adapters, then the default agent and those with a table.
Strings agent_names(const Settings& settings);

/// The `agent` key, else the first built-in agent on PATH, else `shell`.
std::string default_agent(const Settings& settings);

} // namespace roost::config
