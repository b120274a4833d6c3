#include "roost/agents/launch.h"

#include <fmt/format.h>

#include "roost/config/adapter.h"
#include "roost/git/git.h"
#include "roost/util/error.h"
#include "roost/util/platform.h"

namespace roost::agents {
namespace {

/// Replaces each `{name}` in one pass, so that a value which holds braces stays as it is.
std::string fill(std::string_view pattern, const std::map<std::string_view, std::string>& values) {
    std::string text;
    while (!pattern.empty()) {
        const auto found =
            std::ranges::find_if(values, [&](const auto& value) { return pattern.starts_with(value.first); });
        text += found != values.end() ? std::string_view(found->second) : pattern.substr(0, 1);
        pattern.remove_prefix(found != values.end() ? found->first.size() : 1);
    }
    return text;
}

} // namespace

void check_launchable(const config::Settings& settings, const store::Record& record) {
    if (record.exec) {
        return;
    }
    const std::string program = config::find_adapter(settings, record.agent).command.front();
    if (!find_program(program)) {
        throw Error(fmt::format("cannot start the agent {}: there is no program called {}", record.agent, program),
                    "Install it, or choose another with --agent.");
    }
}

bool can_resume(const config::Settings& settings, const store::Record& record) {
    return !record.exec && !config::find_adapter(settings, record.agent).resume.empty();
}

Invocation prepare_invocation(const config::Settings& settings, const store::Record& record, const Opening& opening) {
    if (record.exec) {
        return {.argv = {"/bin/sh", "-c", "--", record.task}};
    }
    const config::Adapter adapter = config::find_adapter(settings, record.agent);
    Invocation invocation{.conversation = opening.conversation, .unsent_prompt = opening.prompt};
    Strings args = record.args;
    for (const std::string& word : opening.kind == Opening::Kind::fresh ? adapter.command : adapter.resume) {
        if (contains(word, "{task}")) {
            append(invocation.argv, word == "{task}" ? std::exchange(args, {}) : Strings{});
            invocation.unsent_prompt.clear();
        }
        if (word != "{task}" || !opening.prompt.empty()) {
            invocation.argv.push_back(
                fill(word, {{"{task}", opening.prompt}, {"{conversation}", opening.conversation}}));
        }
    }
    append(invocation.argv, args);
    invocation.argv[0] = find_program(invocation.argv[0]).value_or(invocation.argv[0]);
    return invocation;
}

Environment agent_environment(const store::Record& record, Environment base) {
    Environment environment = git::without_repository_variables(std::move(base));
    environment["ROOST_ID"] = record.id;
    environment["ROOST_BIN"] = platform::executable();
    environment["ROOST_WORKTREE"] = record.tree ? record.tree->path : "";
    environment["ROOST_REPO"] = record.project;
    environment["ROOST_AGENT_DIR"] = store::record_dir(record.id);
    environment["ROOST_PORT"] = std::to_string(record.port);
    return environment;
}

} // namespace roost::agents
