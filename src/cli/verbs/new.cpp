#include "roost/cli/verb.h"
#include "roost/fleet/attach.h"
#include "roost/fleet/start.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/paths.h"

namespace roost::cli::new_verb {

/// An empty value is usually an unset shell variable, and must not pass for a flag that was left out.
void refuse_empty_values(const Arguments& arguments) {
    for (const char* name : {"--name", "--agent", "--dir", "--base", "--branch"}) {
        if (arguments.has(name) && arguments.value(name).empty()) {
            throw Error(formatted("{} needs a value", name), "", Exit::usage);
        }
    }
    if (arguments.count("--pr", 1) == 0) {
        throw Error("--pr takes a request's number, which starts at 1", "", Exit::usage);
    }
}

Exit run(const Arguments& arguments) {
    refuse_empty_values(arguments);
    Console& console = terminal_console();
    const store::AgentView agent = fleet::start({.task = arguments.text_or_file("TASK"),
                                                 .name = arguments.value("--name"),
                                                 .agent = arguments.value("--agent"),
                                                 .model = arguments.value("--model"),
                                                 .args = arguments.values("--"),
                                                 .dir = expand_home(arguments.value("--dir")),
                                                 .exec = arguments.has("--exec"),
                                                 .base = arguments.value("--base"),
                                                 .fetch = arguments.has("--fetch"),
                                                 .branch = arguments.value("--branch"),
                                                 .pull_request = static_cast<int>(arguments.count("--pr")),
                                                 .with_changes = arguments.has("--with-changes"),
                                                 .no_worktree = arguments.has("--no-worktree"),
                                                 .allow_main = arguments.has("--allow-main"),
                                                 .force = arguments.has("--force")},
                                                console);
    arguments.has("--json") ? print_json(agent) : print_line(agent.id);
    if (arguments.has("--attach")) {
        std::fflush(stdout);
        fleet::attach(agent.id, console);
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Start an agent on a task, in a tree and branch of its own",
            .details = "Prints the agent's id, which is made from the task. In a git repository the agent gets a new "
                       "worktree on the branch roost/<id>, cut from what is checked out; your checkout stays as it is. "
                       "Elsewhere it runs in place. A start that fails leaves nothing behind.",
            .parameters = {{"[TASK]", "The agent's first prompt"},
                           {"--name NAME", "The id to use. A finished agent's name brings back its branch and tree"},
                           {"--agent NAME", "The agent program, instead of the `agent` key"},
                           {"--model NAME", "The model that it should use"},
                           {"--dir DIR", "Start from this folder instead of the current one"},
                           {"--file FILE", "Read the task from a file, or from stdin with -"},
                           {"--attach", "Show the agent once it runs"},
                           {"--exec", "Run the task as a shell command, in place"},
                           {"--base REF", "Cut the branch from this revision"},
                           {"--fetch", "Cut it from origin's main branch, or from --base, freshly fetched"},
                           {"--branch NAME", "Work on this branch, local or on origin"},
                           {"--pr NUMBER", "Work on this pull request"},
                           {"--with-changes", "Move your uncommitted changes into the new tree"},
                           {"--no-worktree", "Run in the checkout itself"},
                           {"--allow-main", "Run in the main checkout if no tree can be made"},
                           {"--force", "Do not ask before working on a fork's request"},
                           {"--json", json_help},
                           {"-- AGENT_ARGS", "More arguments for the agent program"}},
            .example = "roost new \"fix the login redirect\"\nroost new --pr 412 \"review this\" --attach",
            .run = run};
}

const RegisteredVerb registered({"new", Topic::start, describe});

} // namespace roost::cli::new_verb
