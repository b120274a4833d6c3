#include "roost/fleet/doctor.h"

#include "roost/agents/trust.h"
#include "roost/fleet/remote.h"
#include "roost/forge/tool.h"
#include "roost/git/repository.h"
#include "roost/tmux/server.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/pattern.h"
#include "roost/util/unicode.h"
#include "roost/workspace/tree_plan.h"

namespace roost::fleet {
namespace {

using Findings = std::vector<Finding>;
using enum Finding::Level;

constexpr tmux::Version oldest_git{2, 39};

/// Where an agent would be started.
struct Site {
    fs::path dir;
    fs::path project;
    config::Settings settings;
};

Outcome try_program(const Strings& argv) {
    return run({.argv = argv, .timeout = 30s, .own_session = true});
}

std::string version_in(const Outcome& outcome) {
    return Pattern("[0-9]+\\.[0-9][0-9a-z.]*").find(outcome.out + outcome.err).value_or("");
}

Findings check_tmux() {
    tmux::require_tmux();
    Findings findings{{"tmux", ok, version_in(try_program({"tmux", "-V"}))}};
    const tmux::Reply reply =
        tmux::ask(tmux::caller_socket(), {{"show-options", "-gwv", "window-size"}, {"show-environment", "-gh"}});
    if (reply.output.starts_with("manual")) {
        findings.push_back({"tmux", problem, "`window-size` is globally `manual`, so a new session would crash it",
                            "Run `tmux set -gw window-size latest`."});
    }
    const std::string load =
        "Add `run-shell PATH/tmux-plugin/roost.tmux` to ~/.tmux.conf, or list roost as a TPM plugin.";
    if (reply.server_gone) {
        findings.push_back({"plugin", note, "no tmux server is running", "Start tmux, and run this again inside it."});
    } else if (!reply.output.contains("\nroost_bin=")) {
        findings.push_back({"plugin", warning, "not loaded, so there are no keys", load});
    } else if (const auto key = Pattern("^roost_taken_key=(.*)").find(reply.output)) {
        findings.push_back({"plugin", warning, formatted("loaded, but prefix {} was already bound", *key),
                            "Set @roost-key or @roost-key-waiting to a free key."});
    } else {
        findings.push_back({"plugin", ok, "loaded"});
    }
    return findings;
}

Findings check_git() {
    if (!find_program("git")) {
        return {{"git", problem, "not on PATH, so agents get no trees", "Install git."}};
    }
    const std::string version = version_in(try_program({"git", "--version"}));
    if (tmux::parse_version(version) < oldest_git) {
        return {{"git", problem, version + " is too old",
                 formatted("Install git {}.{} or later.", oldest_git.major, oldest_git.minor)}};
    }
    return {{"git", ok, version}};
}

Finding check_trust(const Site& site, const config::Adapter& adapter) {
    const bool gets_tree = !site.project.empty() && site.settings.worktrees;
    const fs::path dir = gets_tree ? workspace::trees_dir(site.settings, site.project) / "new" : site.dir;
    const std::string check = adapter.name + " trust";
    if ((gets_tree && site.settings.trust) || agents::is_trusted(adapter, dir, site.project)) {
        return {check, ok, "no trust screen for " + show_path(site.dir)};
    }
    const std::string once = adapter.trust_store == "gemini" && gets_tree
                                 ? "Choose to trust the parent folder at that screen"
                                 : formatted("Run {} once in {} and accept", adapter.command[0],
                                             show_path(site.project.empty() ? site.dir : site.project));
    return {check, warning, formatted("an agent started in {} would wait at a trust screen", show_path(site.dir)),
            once + (gets_tree ? ", or set trust = true in " + show_path(config::user_config_file()) : "") + "."};
}

Findings check_agent(const Site& site, const std::string& name) {
    const config::Adapter adapter = config::find_adapter(site.settings, name);
    const std::string& program = adapter.command[0];
    const auto path = find_program(program);
    if (!path) {
        if (name == config::default_agent(site.settings)) {
            return {{name, problem, program + " is not on PATH, and it is the default agent",
                     "Install it, or set `agent` in your config."}};
        }
        if (site.settings.agents.contains(name)) {
            return {{name, warning, program + " is not on PATH", "Install it, or correct its `command`."}};
        }
        return {};
    }
    Findings findings{{name, ok, show_path(*path)}};
    // Any other program might take --version for its task.
    if (!adapter.version.empty() && std::ranges::contains(config::builtin_adapters(), path->filename().native())) {
        const Outcome outcome = try_program({*path, "--version"});
        const std::string version = version_in(outcome);
        findings[0] = !outcome.ok() ? Finding{name, problem, "does not run: " + one_line(outcome.reason(), 200),
                                              "Install it again."}
                      : version == adapter.version
                          ? Finding{name, ok, version}
                          : Finding{name, note, formatted("{}; roost is tested with {}", version, adapter.version),
                                    "If `roost status` notes silent events or an unknown screen, use that version."};
    }
    if (!adapter.trust_store.empty()) {
        findings.push_back(check_trust(site, adapter));
    }
    if (site.settings.traffic && adapter.traffic.empty()) {
        findings.push_back(
            {name + " traffic", note, "it has no switch to keep its model requests", "Use a logging proxy for it."});
    }
    return findings;
}

Findings check_absent_agents(const Site& site) {
    if (site.settings.agent.empty() && config::default_agent(site.settings) == "shell") {
        return {
            {"agents", warning, "none is on PATH, so `roost new` starts your shell",
             formatted("Install one of {}, or set `agent` in your config.", join(config::builtin_adapters(), ", "))}};
    }
    Strings absent = config::builtin_adapters();
    std::erase_if(absent, [&](const std::string& name) {
        return find_program(name) || site.settings.agents.contains(name) || name == site.settings.agent;
    });
    if (absent.empty()) {
        return {};
    }
    return {{"agents", note, "not on PATH: " + join(absent, ", "), "Install those that you want."}};
}

Findings check_forge_tool(const Site& site, const forge::Tool& forge) {
    const std::string& tool = forge.program;
    if (!find_program(tool)) {
        return {{tool, note, "not on PATH",
                 formatted("Install it to see {} requests.", tool == "gh" ? "GitHub pull" : "GitLab merge")}};
    }
    if (!try_program({tool, "auth", "status"}).ok()) {
        const bool needed = !site.project.empty() && forge::remote_addresses(site.project).contains(forge.forge);
        return {{tool, needed ? warning : note, "not logged in, or its host cannot be reached",
                 formatted("Run `{} auth login`.", tool)}};
    }
    return {{tool, ok, "logged in"}};
}

Findings check_surroundings(const Site& site) {
    Findings findings;
    if (std::ranges::contains(site.settings.notify, "desktop") && !find_program("notify-send")) {
        findings.push_back({"notices", warning, "desktop notices need notify-send", "Install libnotify-bin."});
    }
    for (const HostCheck& host : check_hosts(site.settings)) {
        findings.push_back({"host " + host.name, host.ok ? ok : warning, host.detail, host.hint});
    }
    return findings;
}

Findings read_site(Site& site) {
    site.project = git::find_repository(site.dir).value_or(git::Repository{}).project;
    site.settings = config::load_settings(site.project);
    if (!site.settings.notice.empty()) {
        return {{"config", warning, site.settings.notice, "Run `roost allow` in " + show_path(site.project) + "."}};
    }
    const fs::path file = config::user_config_file();
    return {{"config", ok, path_taken(file) ? show_path(file) : "none, so the defaults apply"}};
}

Findings guarded(const std::string& check, const std::function<Findings()>& work) {
    try {
        return work();
    } catch (const Error& error) {
        return {
            {check, problem, error.what(), error.hint().empty() ? "Correct that, and run this again." : error.hint()}};
    }
}

} // namespace

std::vector<Finding> diagnose(const fs::path& dir) {
    if (!fs::is_directory(dir)) {
        throw Error(formatted("{} is not a folder", dir.native()), "", Exit::usage);
    }
    Site site{.dir = fs::canonical(dir)};
    const Findings config = guarded("config", [&] { return read_site(site); });
    std::vector<std::pair<std::string, std::function<Findings()>>> checks{
        {"tmux", check_tmux}, {"git", check_git}, {"config", [&] { return config; }}};
    for (const std::string& name : config::agent_names(site.settings)) {
        checks.emplace_back(name, [&site, name] { return check_agent(site, name); });
    }
    checks.emplace_back("agents", [&] { return check_absent_agents(site); });
    for (const forge::Tool& tool : {forge::github_tool(), forge::gitlab_tool()}) {
        checks.emplace_back(tool.program, [&site, tool] { return check_forge_tool(site, tool); });
    }
    checks.emplace_back("hosts", [&] { return check_surroundings(site); });
    std::vector<Findings> results(checks.size());
    parallel_for(
        checks.size(), [&](std::size_t at) { results[at] = guarded(checks[at].first, checks[at].second); },
        checks.size());
    Findings findings;
    for (const Findings& result : results) {
        findings.insert(findings.end(), result.begin(), result.end());
    }
    return findings;
}

} // namespace roost::fleet
