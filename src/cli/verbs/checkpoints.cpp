#include "roost/fleet/checkpoints.h"

#include <algorithm>

#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::cli::checkpoints_verb {

using store::Checkpoint;

Json to_row(const Checkpoint& checkpoint) {
    const bool prompted = checkpoint.kind != "start" && !checkpoint.prompt.empty();
    return {{"turn", checkpoint.turn},
            {"kind", checkpoint.kind},
            {"time", format_time(checkpoint.time)},
            {"prompt", prompted ? Json(checkpoint.prompt) : Json()},
            {"files", checkpoint.files},
            {"added", checkpoint.added},
            {"removed", checkpoint.removed},
            {"head", checkpoint.head},
            {"branch", checkpoint.branch.empty() ? Json() : Json(checkpoint.branch)},
            {"skipped", checkpoint.skipped}};
}

Cell label(const Checkpoint& checkpoint) {
    if (checkpoint.kind == "start") {
        return {"(the start)", Colour::dim};
    }
    if (checkpoint.rewound_to) {
        return {formatted("(before the rewind to {})", *checkpoint.rewound_to), Colour::dim};
    }
    if (checkpoint.prompt.empty()) {
        return {checkpoint.kind == "end" ? "(its process ended)" : "(no prompt is known)", Colour::dim};
    }
    return {checkpoint.prompt};
}

std::string table_of(const std::vector<Checkpoint>& checkpoints) {
    std::vector<std::vector<Cell>> rows(1);
    for (const char* title : {"TURN", "AGE", "FILES", "ADDED", "REMOVED", "PROMPT"}) {
        rows[0].push_back({title, Colour::dim});
    }
    for (const Checkpoint& checkpoint : checkpoints) {
        const std::size_t skipped = checkpoint.skipped.size();
        rows.push_back({{std::to_string(checkpoint.turn), Colour::bold},
                        {format_age(now() - checkpoint.time)},
                        {std::to_string(checkpoint.files) + (skipped > 0 ? formatted(" ({} skipped)", skipped) : "")},
                        {formatted("+{}", checkpoint.added), Colour::green},
                        {formatted("-{}", checkpoint.removed), Colour::red},
                        label(checkpoint)});
    }
    return format_table(rows);
}

Exit run(const Arguments& arguments) {
    const std::string id = fleet::resolve_id(arguments.value("ID"));
    const std::vector<Checkpoint> checkpoints = fleet::list_checkpoints(id);
    if (arguments.has("--json")) {
        Json rows = Json::array();
        std::ranges::transform(checkpoints, std::back_inserter(rows), to_row);
        print_json(rows);
    } else if (checkpoints.empty()) {
        terminal_console().note(id + " has no checkpoints. " + fleet::why_no_checkpoints(id));
    } else {
        print(table_of(checkpoints));
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "List an agent's tree as it stood after each turn",
            .details = "Oldest first; 0 is the start. `diff --turn` shows one, and `rewind` goes back to one.",
            .parameters = {{"[ID]", id_help}, {"--json", json_help}},
            .example = "roost checkpoints fix-login",
            .run = run};
}

const RegisteredVerb registered({"checkpoints", Topic::review, describe});

} // namespace roost::cli::checkpoints_verb
