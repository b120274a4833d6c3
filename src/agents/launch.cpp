#include "roost/agents/launch.h"

#include "roost/agents/conversation.h"
#include "roost/agents/origin.h"
#include "roost/agents/trust.h"
#include "roost/agents/typing.h"
#include "roost/git/git.h"
#include "roost/util/embedded.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"

namespace roost::agents {
namespace {

using Values = std::map<std::string_view, std::string>;

constexpr const char* traffic_folder = "traffic/raw";
constexpr std::size_t longest_argument = 120'000; // Linux takes 128 KiB

/// Replaces each `{name}` in one pass, so that a value which holds braces stays as it is.
std::string fill(std::string_view pattern, const Values& values) {
    std::string text;
    while (!pattern.empty()) {
        const auto found =
            std::ranges::find_if(values, [&](const auto& value) { return pattern.starts_with(value.first); });
        text += found != values.end() ? std::string_view(found->second) : pattern.substr(0, 1);
        pattern.remove_prefix(found != values.end() ? found->first.size() : 1);
    }
    return text;
}

Strings fill(Strings words, const Values& values) {
    for (std::string& word : words) {
        word = fill(word, values);
    }
    return words;
}

/// The hook settings and plugins of the built-in adapters, in a folder named for their content.
fs::path install_support_files() {
    std::map<std::string, std::string_view> files;
    std::string everything;
    for (const auto& [name, content] : embedded_files()) {
        if (name.starts_with("agents/") && !name.ends_with(".toml")) {
            everything += files[fs::path(name).filename()] = content;
        }
    }
    fs::path folder = make_private_dir(state_dir() / "adapters" / fingerprint(everything));
    for (const auto& [name, content] : files) {
        if (!path_taken(folder / name)) {
            write_file(folder / name, content);
        }
    }
    return folder;
}

/// The command with `extra` just before the task, or at its end. Without a task, what would introduce it goes too.
Strings assemble(const Strings& command, const Values& values, Strings extra) {
    const bool has_task = !values.at("{task}").empty();
    Strings argv;
    for (std::size_t at = 0; at < command.size(); ++at) {
        const std::string& word = command[at];
        const bool is_task =
            word == "{task}" || (word == "--" && at + 1 < command.size() && command[at + 1] == "{task}");
        if (is_task) {
            append(argv, std::exchange(extra, {}));
        }
        if (has_task || !(is_task || (word.starts_with('-') && word.ends_with("={task}")))) {
            argv.push_back(fill(word, values));
        }
    }
    append(argv, extra);
    argv[0] = find_program(argv[0]).value_or(argv[0]);
    return argv;
}

const Strings& command_for(const config::Adapter& adapter, Opening::Kind kind) {
    const Strings& command = kind == Opening::Kind::fresh    ? adapter.command
                             : kind == Opening::Kind::resume ? adapter.resume
                                                             : adapter.fork;
    if (command.empty()) {
        throw Error(formatted("the agent {} has no `{}` command", adapter.name,
                              kind == Opening::Kind::fork ? "fork" : "resume"));
    }
    return command;
}

/// The id that the program will use, or nothing until it says.
std::string conversation_for(const config::Adapter& adapter, const Opening& opening) {
    const bool takes_ours =
        mentions(command_for(adapter, opening.kind), "{conversation}") || adapter.transcript.empty();
    if (opening.kind == Opening::Kind::resume) {
        return opening.conversation;
    }
    return !takes_ours ? "" : opening.kind == Opening::Kind::fork ? random_uuid() : opening.conversation;
}

void add_environment(Invocation& invocation, const config::Adapter& adapter, const Values& values, Origin& origin) {
    for (const auto& [name, pattern] : adapter.environment) {
        const std::string value = fill(pattern, values);
        // A resumed agent gets its first caller's environment again, whatever the present caller has.
        if (!env(name.c_str()).empty() && env(name.c_str()) != value &&
            !std::ranges::contains(origin.callers_variables, name)) {
            origin.callers_variables.push_back(name);
        }
        if (!std::ranges::contains(origin.callers_variables, name)) {
            invocation.environment[name] = value;
        }
    }
}

void add_traffic(Invocation& invocation, const config::Adapter& adapter, const Values& values) {
    if (adapter.traffic.empty()) {
        invocation.notices.push_back(
            formatted("traffic = true has no effect on {}: it has no switch to keep its model requests", adapter.name));
    }
    for (const auto& [name, pattern] : adapter.traffic) {
        make_private_dir(values.at("{traffic}"));
        invocation.environment[name] = fill(pattern, values);
    }
}

Invocation invoke(const config::Settings& settings, const store::Record& record, const config::Adapter& adapter,
                  const Opening& opening, Origin& origin) {
    const Strings& command = command_for(adapter, opening.kind);
    const bool on_command_line =
        mentions(command, "{task}") && (opening.prompt.size() <= longest_argument || adapter.screen.input.empty());
    Invocation invocation{.conversation = conversation_for(adapter, opening),
                          .unsent_prompt = on_command_line ? "" : opening.prompt};
    const Values values{{"{task}", on_command_line ? as_argument(adapter, opening.prompt) : ""},
                        {"{conversation}", invocation.conversation},
                        {"{source}", opening.conversation},
                        {"{transcript}", opening.transcript},
                        {"{model}", record.model},
                        {"{dir}", record.dir},
                        {"{tree_toml}", config::to_toml((record.tree ? record.tree->path : record.dir).native())},
                        {"{traffic}", store::record_dir(record.id) / traffic_folder},
                        {"{files}", adapter.hooks ? install_support_files() : ""}};
    Strings extra = fill(adapter.options, values);
    append(extra, record.model.empty() ? Strings{} : fill(adapter.model, values));
    if (may_trust(settings, record)) {
        append(extra, fill(adapter.trust, values));
        grant_trust(adapter, record);
    }
    append(extra, record.args);
    invocation.argv = assemble(command, values, extra);
    add_environment(invocation, adapter, values, origin);
    if (settings.traffic) {
        add_traffic(invocation, adapter, values);
    }
    return invocation;
}

} // namespace

void check_launchable(const config::Settings& settings, const store::Record& record) {
    if (record.exec) {
        return;
    }
    const config::Adapter adapter = config::find_adapter(settings, record.agent);
    if (!find_program(adapter.command.front())) {
        const Strings known = config::agent_names(settings);
        const std::string meant = std::ranges::contains(known, record.agent) ? "" : did_you_mean(record.agent, known);
        throw Error(formatted("cannot start the agent {}: there is no program called {}", record.agent,
                              adapter.command.front()),
                    meant.empty() ? "Install it, or choose another with --agent." : meant);
    }
    if (!record.model.empty() && adapter.model.empty() && !mentions(adapter.command, "{model}")) {
        throw Error(formatted("roost does not know how to give the agent {} a model", record.agent),
                    formatted(R"(Set model = ["--model", "{{model}}"] under [agents.{}], or pass its flag after --.)",
                              record.agent));
    }
}

bool can_resume(const config::Settings& settings, const store::Record& record) {
    return !record.exec && !config::find_adapter(settings, record.agent).resume.empty();
}

Invocation prepare_invocation(const config::Settings& settings, const store::Record& record, const Opening& opening) {
    if (record.exec) {
        return {.argv = {"/bin/sh", "-c", "--", record.task}};
    }
    config::Adapter adapter = config::find_adapter(settings, record.agent);
    if (!adapter.untrusted.empty() && !may_trust(settings, record) &&
        !is_trusted(adapter, record.dir, record.project)) {
        adapter.command = adapter.untrusted;
    }
    Origin origin = load_origin(record.id);
    const Opening workable = workable_opening(adapter, record, origin, opening);
    Invocation invocation = invoke(settings, record, adapter, workable, origin);
    note_launch(origin, adapter, record, workable, invocation.conversation);
    return invocation;
}

Environment agent_environment(const store::Record& record, Environment base) {
    Environment environment = git::without_repository_variables(std::move(base));
    // An agent program that finds its own marks takes itself for a nested run, and may keep no transcript.
    for (const char* mark :
         {"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_PID",
          "CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH",
          "OPENCODE", "OPENCODE_PID"}) {
        environment.erase(mark);
    }
    if (const auto parent = environment.find("ROOST_AGENT_DIR"); parent != environment.end()) {
        const std::string traffic = fs::path(parent->second) / traffic_folder;
        std::erase_if(environment, [&](const auto& variable) { return variable.second.ends_with(traffic); });
    }
    environment["ROOST_ID"] = record.id;
    environment["ROOST_BIN"] = platform::executable();
    environment["ROOST_WORKTREE"] = record.tree ? record.tree->path : "";
    environment["ROOST_REPO"] = record.project;
    environment["ROOST_AGENT_DIR"] = store::record_dir(record.id);
    environment["ROOST_PORT"] = std::to_string(record.port);
    return environment;
}

} // namespace roost::agents
