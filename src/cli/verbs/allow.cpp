#include "roost/cli/verb.h"
#include "roost/config/project.h"
#include "roost/config/settings.h"
#include "roost/fleet/lookup.h"
#include "roost/git/repository.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::cli::allow_verb {

fs::path project_at(const std::string& given) {
    const fs::path dir = given.empty() ? fs::current_path() : expand_home(given);
    const auto repository = fs::is_directory(dir) ? git::find_repository(dir) : std::nullopt;
    if (!repository) {
        throw Error(formatted("{} is not in a git repository", show_path(dir)), "Run `roost allow` in the project.");
    }
    return repository->project;
}

void allow(const fs::path& project) {
    const config::ProjectFiles files = config::read_project_files(project);
    if (files.contents.empty()) {
        throw Error(formatted("{} has no config.toml and no hooks to allow", show_path(project / ".roost")));
    }
    config::allow(project, files);
    try {
        config::load_settings(project);
    } catch (const Error&) {
        // A broken config that counted would stop every command in the project.
        config::revoke(project);
        throw;
    }
    for (const auto& [name, content] : files.contents) {
        print_line("allowed " + show_path(project / ".roost" / name));
    }
}

Exit run(const Arguments& arguments) {
    const fs::path project = project_at(arguments.value("DIR"));
    if (arguments.has("--revoke")) {
        config::revoke(project);
        print_line("no longer allowed: " + show_path(project / ".roost"));
    } else if (const std::string caller = fleet::calling_agent();
               !caller.empty() &&
               terminal_console().confirm("Allow the config and hooks in " + show_path(project / ".roost") + "?",
                                          false) != true) {
        throw Error(formatted("the agent {} cannot allow a project's config by itself", caller),
                    "Run `roost allow` in your own terminal.", Exit::blocked);
    } else {
        allow(project);
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Let a project's own config and hooks count",
            .details = "A repository's .roost/config.toml and .roost/hooks/ can run commands, so roost ignores them "
                       "until you have read and allowed them. Any change to them has to be allowed again. Only the "
                       "main checkout's count, never those in an agent's tree.",
            .parameters = {{"[DIR]", "A folder in the project; the current one by default"},
                           {"--revoke", "Ignore them again"}},
            .example = "less .roost/config.toml && roost allow",
            .run = run};
}

const RegisteredVerb registered({"allow", Topic::setup, describe});

} // namespace roost::cli::allow_verb
