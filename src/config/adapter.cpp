#include "roost/config/adapter.h"

#include "roost/util/embedded.h"
#include "roost/util/process.h"

namespace roost::config {

const std::vector<Key<Adapter>>& adapter_keys() {
    static const std::vector<Key<Adapter>> keys{
        {"command", &Adapter::command, "The program and its arguments."},
        {"resume", &Adapter::resume, "The command that continues `{conversation}`."},
        {"transcript", &Adapter::transcript, "The format of its transcript.", builtin_adapters()},
    };
    return keys;
}

Strings builtin_adapters() {
    return {"claude", "codex", "pi", "opencode", "gemini"};
}

Adapter find_adapter(const Settings& settings, const std::string& name) {
    Adapter adapter{.name = name, .command = {name, "{task}"}};
    if (name == "shell") {
        adapter.command = adapter.resume = {env("SHELL").empty() ? "/bin/sh" : env("SHELL")};
    }
    const std::string file = "agents/" + name + ".toml";
    if (const auto builtin = embedded_files().find(file); builtin != embedded_files().end()) {
        apply_table(adapter_keys(), parse_document(builtin->second, file), adapter);
    }
    if (const auto layers = settings.agents.find(name); layers != settings.agents.end()) {
        for (const Value& table : layers->second) {
            apply_table(adapter_keys(), table, adapter);
            if (adapter.command.empty()) {
                table.reject("has an empty `command`");
            }
        }
    }
    return adapter;
}

std::string default_agent(const Settings& settings) {
    if (!settings.agent.empty()) {
        return settings.agent;
    }
    const Strings known = builtin_adapters();
    const auto found =
        std::ranges::find_if(known, [](const std::string& name) { return find_program(name).has_value(); });
    return found != known.end() ? *found : "shell";
}

} // namespace roost::config
