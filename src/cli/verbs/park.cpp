#include <fmt/format.h>

#include "roost/cli/verb.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/lookup.h"

namespace roost::cli {
namespace {

Exit run(const Arguments& arguments) {
    arguments.at_most_one_of({"ID", "--idle"});
    const Strings parked = arguments.has("--idle") ? fleet::park_idle(terminal_console())
                                                   : Strings{fleet::park(fleet::resolve_id(arguments.value("ID"))).id};
    terminal_console().note(parked.empty() ? "no agent was parked" : fmt::format("parked {}", join(parked, ", ")));
    return Exit::done;
}

Verb describe() {
    return {.summary = "Close an idle agent's pane, and keep its conversation, tree and last answer",
            .details = "`attach`, `send` and `resume` bring it back. An agent that is busy, or whose program cannot "
                       "resume, is refused.",
            .parameters = {{"[ID]", id_help}, {"--idle", "Every idle agent that is not pinned or watched"}},
            .example = "roost park fix-login\nroost park --idle",
            .run = run};
}

const RegisteredVerb registered({"park", Topic::talk, describe});

} // namespace
} // namespace roost::cli
