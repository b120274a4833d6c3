#include "roost/fleet/attach.h"
#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"

namespace roost::cli::attach_verb {

Exit run(const Arguments& arguments) {
    const std::map<std::string, fleet::Jump> jumps{{"--waiting", fleet::Jump::waiting},
                                                   {"--next", fleet::Jump::next},
                                                   {"--prev", fleet::Jump::previous},
                                                   {"--last", fleet::Jump::last}};
    arguments.at_most_one_of({"ID", "--waiting", "--next", "--prev", "--last"});
    const auto jump = std::ranges::find_if(jumps, [&](const auto& row) { return arguments.has(row.first); });
    const fleet::Viewer viewer{.client = arguments.value("--client")};
    fleet::attach(jump != jumps.end() ? fleet::jump_target(jump->second, viewer)
                                      : fleet::resolve_id(arguments.value("ID")),
                  terminal_console(), viewer);
    return Exit::done;
}

Verb describe() {
    return {.summary = "Go to an agent's pane, resuming it if it is parked",
            .parameters = {{"[ID]", id_help},
                           {"--waiting", "The agent that has waited longest; again for the next"},
                           {"--next", "The next running agent, in the order of `ls`"},
                           {"--prev", "The one before"},
                           {"--last", "The agent that you looked at before this one"},
                           {"--client NAME", "The tmux client to switch, if not your own"}},
            .example = "roost attach fix-login\nroost attach --waiting",
            .run = run};
}

const RegisteredVerb registered({"attach", Topic::watch, describe});

} // namespace roost::cli::attach_verb
