#include "roost/cli/verb.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/lookup.h"
#include "roost/util/format.h"

namespace roost::cli::resume_verb {

Exit run(const Arguments& arguments) {
    arguments.at_most_one_of({"ID", "--all"});
    Console& console = terminal_console();
    const Strings resumed =
        arguments.has("--all")
            ? fleet::resume_lost(console)
            : Strings{
                  fleet::resume(fleet::resolve_id(arguments.value("ID")), arguments.text_or_file("TEXT"), console).id};
    console.note(resumed.empty() ? "No agent was lost with a tmux server."
                                 : formatted("Running: {}.", join(resumed, ", ")));
    return Exit::done;
}

Verb describe() {
    return {.summary = "Bring back a parked or finished agent on its conversation",
            .details = "It works from any folder. A tree that was deleted is made again from its branch.",
            .parameters = {{"[ID]", id_help},
                           {"[TEXT]", "Its next turn"},
                           {"--file FILE", "Read that turn from a file, or from stdin for -"},
                           {"--all", "Every agent that was running when its tmux server or the machine went down"}},
            .example = "roost resume fix-login 'Now add a test'\nroost resume --all",
            .run = run};
}

const RegisteredVerb registered({"resume", Topic::talk, describe});

} // namespace roost::cli::resume_verb
