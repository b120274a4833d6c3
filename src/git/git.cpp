#include "roost/git/git.h"

#include <algorithm>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::git {

Environment without_repository_variables(Environment environment) {
    for (const char* name :
         {"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
          "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
          "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_CONFIG"}) {
        environment.erase(name);
    }
    return environment;
}

Git::Git(fs::path dir)
    : m_command{.argv = {"git", "--no-pager", "-c", "color.ui=false", "-c", "core.quotePath=false", "-c", "gc.auto=0",
                         "-c", "maintenance.auto=false"},
                .dir = std::move(dir),
                .environment = without_repository_variables(current_environment())} {
    Environment& environment = *m_command.environment;
    for (const char* name : {"GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS",
                             "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"}) {
        environment.erase(name);
    }
    environment["LANGUAGE"] = "C";           // some of git's messages are matched
    environment["GIT_OPTIONAL_LOCKS"] = "0"; // a look must not take the index lock from an agent
}

Git Git::with_env(const std::string& name, const std::string& value) const {
    Git changed = *this;
    (*changed.m_command.environment)[name] = value;
    return changed;
}

Git Git::unattended(Duration timeout) const {
    Git changed = with_env("GIT_TERMINAL_PROMPT", "0")
                      .with_env("GIT_ASKPASS", "false")
                      .with_env("SSH_ASKPASS_REQUIRE", "never")
                      .with_env("GCM_INTERACTIVE", "never");
    changed.m_command.timeout = timeout;
    changed.m_command.own_session = true;
    return changed;
}

Command Git::command(const Strings& args) const {
    Command command = m_command;
    append(command.argv, args);
    return command;
}

Outcome Git::attempt(const Strings& args, std::string input) const {
    Command call = command(args);
    call.input = std::move(input);
    return run(call);
}

std::string Git::output(const Strings& args, std::string input) const {
    Outcome outcome = attempt(args, std::move(input));
    if (!outcome.ok()) {
        const auto verb =
            std::ranges::find_if(args, [](const std::string& arg) { return arg[0] != '-' && !arg.contains("="); });
        throw Error(
            formatted("git {} failed in {}: {}", verb != args.end() ? *verb : "", show_path(dir()), outcome.reason()));
    }
    return std::move(outcome.out);
}

std::string Git::line(const Strings& args, std::string input) const {
    std::string text = output(args, std::move(input));
    if (text.ends_with('\n')) {
        text.pop_back();
    }
    return text;
}

std::optional<std::string> Git::resolve_commit(const std::string& revision) const {
    const Outcome outcome = attempt({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
    return outcome.ok() && !outcome.out.starts_with('^') ? std::optional<std::string>(trim(outcome.out)) : std::nullopt;
}

} // namespace roost::git
