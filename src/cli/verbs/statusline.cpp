#include <unistd.h>

#include "roost/cli/verb.h"
#include "roost/ipc/client.h"
#include "roost/util/json.h"

namespace roost::cli::statusline_verb {

Exit run(const Arguments& arguments) {
    const Json reply = ipc::call("statusline", {{"styled", isatty(1) == 0 && !arguments.has("--plain")}});
    arguments.has("--json") ? print_json(reply) : print_line(string_at(reply, "text"));
    return Exit::done;
}

Verb describe() {
    return {.summary = "Print the text of the #{roost_status} widget",
            .details = "tmux needs no call to this: the daemon pushes the widget. It is for other bars and prompts.",
            .parameters = {{"--plain", "Leave out tmux styles, as at a terminal"}, {"--json", json_help}},
            .example = "roost statusline --plain",
            .run = run};
}

const RegisteredVerb registered({"statusline", Topic::setup, describe});

} // namespace roost::cli::statusline_verb
