#include "roost/forge/tool.h"

#include "roost/git/git.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/unicode.h"

namespace roost::forge {
namespace {

Environment unattended_environment() {
    Environment environment = git::without_repository_variables(current_environment());
    // These would name another repository, or put colour and traces around the JSON.
    for (const char* name : {"GH_REPO", "GITLAB_REPO", "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"}) {
        environment.erase(name);
    }
    for (const char* name : {"NO_COLOR", "GH_PROMPT_DISABLED", "GH_NO_UPDATE_NOTIFIER"}) {
        environment[name] = "1";
    }
    environment["GLAB_CHECK_UPDATE"] = "false";
    return environment;
}

bool belongs_elsewhere(const Tool& tool, const fs::path& project, const Outcome& outcome) {
    constexpr int not_logged_in = 4; // gh says so before it looks at the remotes
    const std::string reason = to_lower(outcome.err);
    return reason.contains("none of the git remotes") || reason.contains("no git remotes") ||
           (outcome.status == not_logged_in && !remote_addresses(project).contains(tool.forge));
}

} // namespace

Json ask(const Tool& tool, const fs::path& project, const Strings& args) {
    Command command{.argv = {tool.program},
                    .dir = project,
                    .environment = unattended_environment(),
                    .timeout = 30s,
                    .own_session = true};
    append(command.argv, args);
    const Outcome outcome = run(command);
    if (outcome.ok()) {
        return parse_json(outcome.out, "the answer of " + tool.program);
    }
    const std::string message = formatted("{} failed: {}", tool.program, one_line(outcome.reason(), 300));
    if (belongs_elsewhere(tool, project, outcome)) {
        throw NotThisForge(message);
    }
    throw Error(message, formatted("`{} auth status` checks the login.", tool.program));
}

std::string remote_addresses(const fs::path& project) {
    return to_lower(git::Git(project).attempt({"config", "--get-regexp", R"(^remote\..*url$)"}).out);
}

bool has_tool(const std::string& search_path) {
    return find_program("gh", search_path) || find_program("glab", search_path);
}

Environment credentials() {
    Environment found;
    for (const char* name :
         {"PATH", "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_HOST",
          "GH_CONFIG_DIR", "GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "GITLAB_HOST", "GLAB_CONFIG_DIR", "HTTPS_PROXY",
          "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"}) {
        if (!env(name).empty()) {
            found[name] = env(name);
        }
    }
    return found;
}

} // namespace roost::forge
