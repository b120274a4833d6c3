#include "support/real_agent.h"

#include <csignal>
#include <sys/wait.h>

#include "roost/util/error.h"

namespace roost::test {
namespace {

const std::string model_url = "http://127.0.0.1:8199";
const std::string api_key = "sk-mock-00000000000000000000";

void set(const Environment& variables) {
    for (const auto& [name, value] : variables) {
        setenv(name.c_str(), value.c_str(), 1);
    }
}

void seed(const fs::path& file, const std::string& content) {
    make_private_dir(file.parent_path());
    write_file(file, replace_all(replace_all(content, "URL/", model_url + "/"), "THE_KEY", api_key));
}

void set_up_claude(const fs::path& home) {
    set({{"ANTHROPIC_BASE_URL", model_url},
         {"ANTHROPIC_API_KEY", api_key},
         {"CLAUDE_CODE_TMPDIR", env("TMPDIR")},
         {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"},
         {"DISABLE_AUTOUPDATER", "1"}});
    seed(home / ".claude.json",
         R"({"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["00000000000000000000"]}})");
}

void set_up_codex(const fs::path& home) {
    set({{"MOCK_API_KEY", api_key}});
    seed(home / ".codex/config.toml", R"(model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
[model_providers.mock]
name = "mock"
base_url = "URL/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
)");
}

void set_up_pi(const fs::path& home) {
    set({{"PI_OFFLINE", "1"}, {"PI_TELEMETRY", "0"}, {"PI_SKIP_VERSION_CHECK", "1"}});
    seed(home / ".pi/agent/models.json", R"({"providers":{"mock":{"baseUrl":"URL/v1","api":"openai-completions",
        "apiKey":"THE_KEY","models":[{"id":"mock-model"}]}}})");
    // pi never asks by itself; its users add an extension such as this.
    seed(home / ".pi/agent/extensions/confirm.js", R"(export default pi => pi.on('tool_call', async (call, context) =>
        call.toolName === 'write' && !(await context.ui.confirm('Allow write?', call.input.path))
            ? { block: true, reason: 'declined' } : undefined);)");
}

void set_up_opencode(const fs::path& /*home*/) {
    set({{"OPENCODE_DISABLE_AUTOUPDATE", "1"},
         {"OPENCODE_DISABLE_MODELS_FETCH", "1"},
         {"OPENCODE_DISABLE_LSP_DOWNLOAD", "1"},
         {"OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"},
         {"npm_config_offline", "true"},
         {"OPENCODE_CONFIG_CONTENT", R"({"enabled_providers":["mock"],"share":"disabled","permission":{"edit":"ask"},
            "provider":{"mock":{"npm":"@ai-sdk/openai-compatible","models":{"mock-model":{}},
            "options":{"apiKey":"none","baseURL":")" +
                                         model_url + R"(/v1"}}}})"}});
}

void set_up_gemini(const fs::path& home) {
    set({{"GOOGLE_GEMINI_BASE_URL", model_url}, {"GEMINI_API_KEY", api_key}});
    seed(home / ".gemini/settings.json", R"({"security":{"auth":{"selectedType":"gemini-api-key"}},
        "privacy":{"usageStatisticsEnabled":false},
        "general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}})");
}

struct Program {
    void (*set_up)(const fs::path& home);
    Strings arguments;
};

Program program_named(const std::string& name) {
    return std::map<std::string, Program>{{"claude", {set_up_claude, {"--", "--permission-mode", "manual"}}},
                                          {"codex", {set_up_codex, {}}},
                                          {"pi", {set_up_pi, {"--model", "mock/mock-model"}}},
                                          {"opencode", {set_up_opencode, {"--model", "mock/mock-model"}}},
                                          {"gemini", {set_up_gemini, {"--model", "gemini-2.5-pro"}}}}
        .at(name);
}

} // namespace

InstalledAgents::InstalledAgents()
    : programs(fs::path(env("ROOST_AGENT_CLIS")) / "node_modules/.bin"), node(find_program("node").value_or("")) {
    const bool has_route_out = split(read_file("/proc/net/route"), '\n').size() > 1;
    if (env("ROOST_AGENT_CLIS").empty() || has_route_out) {
        throw Error("run the real agents through scripts/test --agents, which keeps them off the network");
    }
}

RealAgent::RealAgent(std::string cli, const std::string& settings) : name(std::move(cli)) {
    fs::create_symlink(node, bin / "node");
    fs::create_symlink(programs / name, bin / name);
    configure("agent = \"" + name + "\"\n" + settings);
    make_repository();
    program_named(name).set_up(home);
    m_model = spawn({.argv = {"node", source_dir() / "tests/agents/mock-model.mjs", "8199", root / "requests"}}, {});
    wait_until("the mock model", [] { return run({.argv = {"bash", "-c", ": </dev/tcp/127.0.0.1/8199"}}).ok(); });
}

RealAgent::~RealAgent() {
    for (const fs::path& record : list_dir(home / ".local/state/roost/agents")) {
        roost({"kill", record.filename()});
    }
    kill(m_model, SIGKILL);
    waitpid(m_model, nullptr, 0);
}

void RealAgent::start(const std::string& id, const std::string& task) const {
    Strings args{"new", "--name", id};
    append(args, task.empty() ? Strings{} : Strings{"--file", "-"});
    append(args, program_named(name).arguments);
    if (const Outcome outcome = roost(args, task); !outcome.ok()) {
        throw Error(outcome.reason());
    }
}

std::string RealAgent::turn(const std::string& id, const std::string& text) const {
    Outcome outcome = roost({"send", id, "--file", "-"}, text);
    outcome = outcome.ok() ? result(id) : outcome;
    return outcome.ok() ? std::string(trim(outcome.out)) : outcome.out + outcome.err + describe(id);
}

Strings RealAgent::prompts() const {
    Strings found;
    for (const std::string& line : split(read_file_if_present(root / "requests").value_or(""), '\n')) {
        if (std::string prompt = string_at(parse_json(line, "a request"), "prompt"); !prompt.empty()) {
            found.push_back(std::move(prompt));
        }
    }
    return found;
}

std::string RealAgent::describe(const std::string& id) const {
    const Json agent = status(id);
    const fs::path record = string_at(agent, "record");
    const std::string pane = string_at(agent, "pane");
    return (pane.empty() ? read_file_if_present(record / "agent.log").value_or("")
                         : tmux({"capture-pane", "-p", "-t", pane})) +
           "\n" +
           sh("tail -n 12 events.jsonl | jq -c '[.time[14:], .event, .hook, .text[:60]]'; jq -c . state.json", record);
}

} // namespace roost::test
