#include "roost/config/settings.h"

#include "roost/config/adapter.h"
#include "roost/config/project.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::config {
namespace {

constexpr std::size_t max_config_size = 1 << 20;
constexpr bool user_only = true;

void read_agents(Settings& settings, const Value& tables) {
    for (const Value& table : tables.as_table()) {
        Adapter checked;
        apply_table(adapter_keys(), table, checked);
        settings.agents[table.key].push_back(table);
    }
}

void read_hosts(Settings& settings, const Value& tables) {
    for (const Value& table : tables.as_table()) {
        if (table.key.empty() || table.key.starts_with('-') ||
            table.key.find_first_of(":/ \t\n") != std::string::npos) {
            table.reject("cannot name a host: leave out colons, slashes, spaces and a leading dash");
        }
        apply_table(host_keys(), table, settings.hosts[table.key]);
    }
}

void read_groups(Settings& settings, const Value& table) {
    for (const Value& group : table.as_table()) {
        settings.groups[group.key] = group.as_strings();
    }
}

} // namespace

const std::vector<Key<Settings>>& setting_keys() {
    using S = Settings;
    static const std::vector<Key<S>> keys{
        {"agent", &S::agent, "The agent that `new` starts. Empty: the first known agent on PATH, else your shell."},
        {"worktrees", &S::worktrees, "Give each agent in a git repository its own tree and branch."},
        {"worktree_root", &S::worktree_root,
         "Where trees go; a relative path is below the main checkout. Empty: roost's data folder."},
        {"base", &S::base, "The revision that new branches start from. Empty: what is checked out."},
        {"fetch", &S::fetch, "Start from the freshly fetched main branch."},
        {"main_branch", &S::main_branch, "The branch that work lands on. Empty: `origin/HEAD`, else main or master."},
        {"copy", &S::copy, "Files, folders and globs to copy from the checkout into each new tree."},
        {"link", &S::link, "Paths to link from each new tree to the checkout."},
        {"setup", &S::setup, "Shell commands to run, in order, in each new tree."},
        {"port_base", &S::port_base, "The lowest `ROOST_PORT`."},
        {"port_block", &S::port_block, "How many ports each agent gets."},
        {"spares", &S::spares, "Ready checkouts to keep for a large repository. 0 keeps none."},
        {"disposable", &S::disposable,
         "Ignored folders that removal deletes at once. So is any with a `CACHEDIR.TAG`."},
        {"retention_days", &S::retention_days, "Days to keep the trash and finished records. 0 keeps them for ever."},
        {"diff", &S::diff, "A shell command that shows a patch from its stdin, used at a terminal."},
        {"check", &S::check, "The shell command that `land` runs on each result."},
        {"park_after", &S::park_after, "Seconds idle before an agent is parked. 0 never parks."},
        {"park_memory",
         &S::park_memory,
         "Park the longest-idle agents while all together use more memory than this. 0 is no limit.",
         {},
         user_only},
        {"trust", &S::trust, "Answer an agent's folder-trust screen for trees that roost made.", {}, user_only},
        {"notify", &S::notify, "Where notices go.", {"tmux", "desktop", "terminal"}},
        {"control_mode",
         &S::control_mode,
         "When the daemon holds a tmux control client.",
         {"auto", "always", "never"},
         user_only},
        {"log_level", &S::log_level, "`debug` also writes `trace.jsonl`.", {"info", "debug"}},
        {"traffic", &S::traffic, "Keep raw model requests and replies, where the agent can write them."},
        {"mirror", &S::mirror, "Also keep each record in the main checkout's `.roost/sessions/`."},
        {"hook_timeout", &S::hook_timeout, "Seconds to wait for a `sync-*` hook."},
        {"checkpoints", &S::checkpoints, "Snapshot each tree at the start and after each turn."},
        {"checkpoint_max_file", &S::checkpoint_max_file, "Checkpoints skip changed files larger than this."},
        {"max_agents", &S::max_agents, "The most agents that may be live at once.", {}, user_only},
        {"max_children", &S::max_children, "The most live children of one agent."},
        {"max_depth", &S::max_depth, "How many generations of children there may be."},
        {"approve",
         &S::approve,
         "What else needs a person's yes when an agent asks: `create` is making a tree.",
         {"create"}},
        {"host", &S::host, "The host that verbs run on without `--host`. Empty: this one.", {}, user_only},
        {"agents", read_agents, "`[agents.NAME]` describes an agent program."},
        {"hosts", read_hosts, "`[hosts.NAME]` describes a machine reached by ssh.", {}, user_only},
        {"groups", read_groups, "`[groups]` names lists of projects.", {}, user_only},
    };
    return keys;
}

const std::vector<Key<Host>>& host_keys() {
    static const std::vector<Key<Host>> keys{
        {"ssh", &Host::ssh, "The command that reaches the host. Empty: `ssh NAME`."},
        {"roost", &Host::roost, "The roost program on that host."},
    };
    return keys;
}

fs::path user_config_file() {
    return config_dir() / "config.toml";
}

Settings load_settings(const fs::path& project) {
    Settings settings;
    settings.hook_dirs.push_back(config_dir() / "hooks");
    if (const auto text = read_file_if_present(user_config_file(), max_config_size)) {
        apply_table(setting_keys(), parse_document(*text, show_path(user_config_file())), settings);
    }
    const ProjectFiles files = project.empty() ? ProjectFiles{} : read_project_files(project);
    const fs::path folder = project / ".roost";
    if (files.allowed) {
        settings.hook_dirs.push_back(folder / "hooks");
        if (const auto text = files.contents.find("config.toml"); text != files.contents.end()) {
            apply_table(setting_keys(), parse_document(text->second, show_path(folder / text->first)), settings, false);
        }
    } else if (!files.contents.empty()) {
        settings.notice = formatted("ignoring the config and hooks in {}: they are new or changed. Read them, then "
                                    "run `roost allow` there",
                                    show_path(folder));
    }
    return settings;
}

} // namespace roost::config
