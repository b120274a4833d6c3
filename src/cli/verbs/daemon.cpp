#include "roost/daemon/daemon.h"
#include "roost/cli/verb.h"
#include "roost/ipc/client.h"
#include "roost/util/console.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::cli::daemon_verb {

Exit run(const Arguments& arguments) {
    if (arguments.value("ACTION") == "stop") {
        terminal_console().note(
            daemon::stop() ? "The daemon has stopped. Agents keep running, and the next command starts it again."
                           : "No daemon is running.");
        return Exit::done;
    }
    const Json about = ipc::call("about", {});
    if (arguments.has("--json")) {
        print_json(about);
        return Exit::done;
    }
    print_line(formatted("pid {}", about.at("pid").get<int>()));
    if (about.at("servers").empty()) {
        print_line("No tmux server has a live agent.");
    }
    for (const Json& server : about.at("servers")) {
        print_line(formatted("{}: {} carrier, because {}", string_at(server, "socket"), string_at(server, "carrier"),
                             string_at(server, "reason")));
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Show how the daemon reaches each tmux server, or stop it",
            .details = "The daemon starts by itself and leaves when no agent is running. Stopping it harms no agent.",
            .parameters = {{"[ACTION]", "What to do", {"status", "stop"}}, {"--json", json_help}},
            .example = "roost daemon status",
            .run = run};
}

const RegisteredVerb registered({"daemon", Topic::setup, describe});

} // namespace roost::cli::daemon_verb
