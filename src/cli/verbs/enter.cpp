// The first program of an agent's pane: asks the daemon what to become.

#include <csignal>
#include <sys/wait.h>

#include "roost/cli/verb.h"
#include "roost/daemon/pane_log.h"
#include "roost/ipc/connection.h"
#include "roost/util/json.h"
#include "roost/util/process.h"

namespace roost::cli::enter_verb {

Strings decode(const Json& orders, const char* name) {
    return split(from_hex(string_at(orders, name)), '\0');
}

Command command_from(const Json& orders) {
    Environment environment = from_entries(decode(orders, "additions"));
    environment.merge(from_entries(decode(orders, "environment")));
    // These describe a terminal, and the agent's is this pane.
    for (const char* name : {"TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE", "COLUMNS", "LINES"}) {
        environment.erase(name);
        if (!env(name).empty()) {
            environment[name] = env(name);
        }
    }
    environment["PWD"] = string_at(orders, "dir");
    return {.argv = decode(orders, "argv"), .dir = string_at(orders, "dir"), .environment = environment};
}

Exit run(const Arguments& arguments) {
    const std::string run_name = arguments.value("RUN");
    ipc::Connection connection(ipc::connect_socket(arguments.value("FOLDER")));
    const auto orders = connection.send({{"op", "enter"}, {"run", run_name}}) ? connection.receive(60s) : std::nullopt;
    if (!orders) {
        throw Error("the daemon ended before this agent could start");
    }
    try {
        const Json reply = ipc::parse_reply(*orders);
        if (!reply.at("logged")) {
            exec(command_from(reply));
        }
        // A handler is not inherited, so the command takes these signals as usual while we wait for it.
        for (const int signal : {SIGTERM, SIGINT, SIGQUIT}) {
            std::signal(signal, [](int /*signal*/) {});
        }
        const pid_t command = spawn(command_from(reply), {0, 1, 2});
        connection.release();
        int status = 0;
        while (waitpid(command, &status, 0) < 0 && errno == EINTR) {
        }
        daemon::await_output_read();
        return static_cast<Exit>(exit_status(status));
    } catch (const Error& error) {
        connection.send({{"op", "not-entered"}, {"run", run_name}, {"problem", error.what()}});
        throw;
    }
}

Verb describe() {
    return {.parameters = {{"FOLDER"}, {"RUN"}}, .run = run};
}

const RegisteredVerb registered({"enter", Topic::internal, describe});

} // namespace roost::cli::enter_verb
