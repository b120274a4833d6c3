#include "roost/cli/verb.h"
#include "roost/fleet/checkpoints.h"
#include "roost/fleet/lookup.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::cli::rewind_verb {

Exit run(const Arguments& arguments) {
    const std::int64_t turn = arguments.count("TURN");
    const std::string id = fleet::resolve_id(arguments.value("ID"));
    const fleet::Rewound rewound = fleet::rewind(id, turn, terminal_console());
    if (arguments.has("--json")) {
        print_json({{"id", id},
                    {"turn", turn},
                    {"saved", rewound.saved},
                    {"files", rewound.files},
                    {"conversation", rewound.conversation}});
        return Exit::done;
    }
    print_line(formatted("Rewound {} to checkpoint {}: {} changed.\n{}", id, turn, count_of(rewound.files, "file"),
                         rewound.conversation ? "Its conversation went back too."
                                              : "It will be told with the next turn that roost sends."));
    std::fflush(stdout);
    terminal_console().note(formatted("To take this back: roost rewind {} {}", id, rewound.saved));
    return Exit::done;
}

Verb describe() {
    return {.summary = "Take an agent's files and branch back to a checkpoint",
            .details = "The present is saved first, as a new checkpoint, so a rewind can be taken back. The "
                       "conversation goes back too where the agent's program can do that. An agent in the middle of "
                       "a turn is refused.",
            .parameters = {{"ID", "The agent"},
                           {"TURN", "A number from `roost checkpoints`; 0 is the start"},
                           {"--force", "Changes nothing: rewind never asks"},
                           {"--json", json_help}},
            .example = "roost rewind fix-login 2",
            .run = run};
}

const RegisteredVerb registered({"rewind", Topic::review, describe});

} // namespace roost::cli::rewind_verb
