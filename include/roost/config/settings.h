#pragma once

#include <map>

#include "roost/config/keys.h"
#include "roost/util/files.h"

namespace roost::config {

struct Host {
    Strings ssh; ///< empty: `ssh <name>`
    std::string roost = "roost";
};

/// Every key of config.toml, with its default. `setting_keys` explains each.
struct Settings {
    std::string agent;
    bool worktrees = true;
    std::string worktree_root;
    std::string base;
    bool fetch = false;
    std::string main_branch;
    Strings copy{".roost/plans"};
    Strings link;
    Strings setup;
    std::int64_t port_base = 20000;
    std::int64_t port_block = 10;
    std::int64_t spares = 1;
    Strings disposable{"node_modules",  "bower_components", ".venv",         "__pycache__", ".mypy_cache",
                       ".pytest_cache", ".ruff_cache",      ".tox",          ".gradle",     ".next",
                       ".nuxt",         ".turbo",           ".parcel-cache", ".svelte-kit"};
    std::int64_t retention_days = 30;
    std::string diff;
    std::string check;
    std::int64_t park_after = 3600;
    Size park_memory;
    bool trust = false;
    Strings notify{"tmux"};
    std::string control_mode = "auto";
    std::string log_level = "info";
    bool traffic = false;
    bool mirror = false;
    std::int64_t hook_timeout = 60;
    bool checkpoints = true;
    Size checkpoint_max_file{10 << 20};
    std::int64_t max_agents = 1000;
    std::int64_t max_children = 250;
    std::int64_t max_depth = 3;
    Strings approve;
    std::string host;

    std::map<std::string, std::vector<Value>> agents; ///< each layer's `[agents.NAME]`; see `find_adapter`
    std::map<std::string, Host> hosts;
    std::map<std::string, Strings> groups;

    std::vector<fs::path> hook_dirs; ///< the user's `hooks/`, then an allowed project's
    std::string notice;              ///< to tell the user, such as a project's config that was ignored
};

const std::vector<Key<Settings>>& setting_keys();
const std::vector<Key<Host>>& host_keys();

fs::path user_config_file();

/// The user's settings, with those of `project` (a main checkout) on top if they are allowed.
/// Throws an `Error` that names the file, the line and the key.
Settings load_settings(const fs::path& project = {});

} // namespace roost::config
