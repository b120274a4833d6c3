// The verbs that carry a command from one machine to another.

#include "roost/cli/dispatch.h"
#include "roost/cli/verb.h"
#include "roost/fleet/remote.h"
#include "roost/remote/relay.h"
#include "roost/util/format.h"
#include "roost/util/login.h"
#include "roost/util/paths.h"

namespace roost::cli::remote_link_verb {

/// ssh runs a command without the start-up files in which people put their agent's PATH and keys.
void add_login_environment() {
    Environment environment = current_environment();
    for (const auto& [name, value] : login_environment()) {
        if (name == "PATH") {
            environment[name] = value + (value.contains(env("PATH")) ? "" : ":" + env("PATH"));
        } else if (!name.starts_with("XDG_") && !name.starts_with("TMUX")) { // every verb must find the same fleet
            environment.try_emplace(name, value);
        }
    }
    replace_environment(environment);
}

int run_call(const remote::Call& call) {
    const std::string verb = call.words.empty() ? "" : call.words[0];
    std::error_code missing;
    fs::current_path(home_dir() / call.folder, missing);
    if (std::ranges::contains(Strings{"new", "open", "sub", "run", "fork", "resume", "send", "attach", "move", "rewind",
                                      "land", "doctor"},
                              verb)) {
        add_login_environment();
    }
    if (call.output_is_terminal || call.errors_are_terminal) {
        setenv("TERM", "xterm-256color", 1);
    }
    if (!call.lasting) {
        setenv("PAGER", "", 1); // the caller has its own
    }
    Strings words{"--host", std::string(remote::this_machine)};
    append(words, call.words);
    const int status = dispatch(words);
    std::fflush(nullptr);
    return status;
}

Exit serve(const Arguments& /*arguments*/) {
    remote::serve_link(run_call);
    return Exit::done;
}

Exit take_terminal(const Arguments& arguments) {
    const Json request = parse_json(from_hex(arguments.value("REQUEST")), "the request");
    if (request.at("protocol") != remote::protocol) {
        throw Error("the roost on this host cannot talk to the one that called it",
                    "Install the same release on both machines.");
    }
    return static_cast<Exit>(run_call(request.at("call")));
}

/// The window would vanish with whatever went wrong, so it stays until the person has read that.
Exit keep_window(const Arguments& arguments) {
    const fleet::RemoteId agent = fleet::split_remote_id(arguments.value("AGENT")).value();
    const remote::Host host = remote::find_host(config::load_settings(), agent.host);
    const std::string question = formatted("Connect to {} again?", arguments.value("AGENT"));
    while (fleet::run_in_terminal(host, {"attach", agent.id}) != 0 &&
           terminal_console().confirm(question, true).value_or(false)) {
    }
    return Exit::done;
}

Verb link_verb() {
    return {.run = serve};
}

Verb terminal_verb() {
    return {.parameters = {{"REQUEST"}}, .run = take_terminal};
}

Verb window_verb() {
    return {.parameters = {{"AGENT"}}, .run = keep_window};
}

const RegisteredVerb registered_link({"remote-link", Topic::internal, link_verb});
const RegisteredVerb registered_terminal({"remote-terminal", Topic::internal, terminal_verb});
const RegisteredVerb registered_window({"remote-window", Topic::internal, window_verb});

} // namespace roost::cli::remote_link_verb
