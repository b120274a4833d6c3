// The first program of an agent's pane: asks the daemon what to become.

#include "roost/cli/verb.h"
#include "roost/ipc/connection.h"
#include "roost/util/json.h"
#include "roost/util/process.h"

namespace roost::cli {
namespace {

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
    ipc::Connection daemon(ipc::connect_socket(arguments.value("FOLDER")));
    const auto orders = daemon.send({{"op", "enter"}, {"run", run_name}}) ? daemon.receive(60s) : std::nullopt;
    if (!orders) {
        throw Error("the daemon ended before this agent could start");
    }
    try {
        exec(command_from(ipc::parse_reply(*orders)));
    } catch (const Error& error) {
        daemon.send({{"op", "not-entered"}, {"run", run_name}, {"problem", error.what()}});
        throw;
    }
}

Verb describe() {
    return {.parameters = {{"FOLDER"}, {"RUN"}}, .run = run};
}

const RegisteredVerb registered({"enter", Topic::internal, describe});

} // namespace
} // namespace roost::cli
