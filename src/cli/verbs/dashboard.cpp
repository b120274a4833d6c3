#include "roost/ui/dashboard.h"

#include "roost/cli/verb.h"
#include "roost/util/paths.h"

namespace roost::cli::dashboard_verb {

Exit run(const Arguments& arguments) {
    std::error_code gone; // as when the shell still stands in a tree that was swept
    const fs::path dir = fs::current_path(gone);
    ui::run_dashboard(
        {.popup = arguments.has("--popup"), .client = arguments.value("--client"), .dir = gone ? home_dir() : dir});
    return Exit::done;
}

Verb describe() {
    return {.summary = "Show the whole fleet on one live screen",
            .details = "This is what `roost` alone does at a terminal. Agents are grouped by what they need from you, "
                       "and a card shows the selected one's pane, conversation, diff, checkpoints and requests. "
                       "Press ? for the keys.",
            .parameters = {{"--popup", "Run as a tmux popup: close after attaching, and start agents with your login "
                                       "shell's environment"},
                           {"--client NAME", "The tmux client to switch when attaching"}},
            .example = "roost dashboard",
            .run = run};
}

const RegisteredVerb registered({"dashboard", Topic::watch, describe});

} // namespace roost::cli::dashboard_verb
