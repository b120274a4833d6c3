#include "roost/cli/answer.h"
#include "roost/fleet/children.h"
#include "roost/ipc/client.h"
#include "roost/util/json.h"

namespace roost::cli::sub_verb {

Exit await_answer(const std::string& id, Duration timeout, bool json) {
    try {
        return print_result(id, timeout, json);
    } catch (const Error& error) {
        // A script needs the id to go on waiting.
        if (json && error.code() == Exit::timed_out) {
            print_json(ipc::get_agent(id));
        }
        throw;
    }
}

Exit run(const Arguments& arguments) {
    arguments.at_most_one_of({"--worktree", "--in"});
    arguments.at_most_one_of({"--bg", "--timeout"});
    const Duration timeout = arguments.duration("--timeout");
    const fleet::StartRequest request{.task = arguments.text_or_file("TASK"),
                                      .name = arguments.value("--name"),
                                      .agent = arguments.value("--agent"),
                                      .model = arguments.value("--model"),
                                      .args = arguments.values("--")};
    if (trim(request.task).empty()) {
        throw Error("sub needs a task", "Give it as one argument, or with --file.", Exit::usage);
    }
    const store::AgentView child = fleet::start_child(
        request, {.own_tree = arguments.has("--worktree"), .beside = arguments.value("--in")}, terminal_console());
    if (arguments.has("--bg")) {
        arguments.has("--json") ? print_json(child) : print_line(child.id);
        return Exit::done;
    }
    terminal_console().note("Started " + child.id + ".");
    return await_answer(child.id, timeout, arguments.has("--json"));
}

Verb describe() {
    return {.summary = "Start a child agent and wait for its answer",
            .details =
                "In an agent's pane the child works in that agent's folder and is listed under it. Elsewhere it "
                "starts as with `new`. It stays afterwards, so `roost send` can follow up. The exit code is 2 if "
                "it asks a question or a limit is reached, and 3 if the time runs out.",
            .parameters = {{"[TASK]", "What it is to do"},
                           {"--file FILE", "Read the task from a file; - is stdin"},
                           {"--bg", "Print its id and return at once; `roost result` gets the answer"},
                           {"--timeout TIME", "Stop waiting after this long, such as 90 or 10m; the child goes on"},
                           {"--worktree", "Give it a tree and branch of its own, from the parent's last commit"},
                           {"--in ID", "Work in that agent's folder, in the same project or group"},
                           {"--name NAME", "Its id. Default: a slug of the task"},
                           {"--agent NAME", "The agent program"},
                           {"--model NAME", "The model it is to use"},
                           {"--json", json_help},
                           {"-- AGENT_ARGS", "Passed to the agent program"}},
            .example = "roost sub 'List the callers of parse_config' --timeout 5m\n"
                       "roost sub --bg --worktree 'Port the tests to the new API'",
            .run = run};
}

const RegisteredVerb registered({"sub", Topic::start, describe});

} // namespace roost::cli::sub_verb
