#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/ipc/client.h"
#include "roost/store/events.h"
#include "roost/util/format.h"

namespace roost::cli::emit_verb {

constexpr std::size_t max_event_name = 100;

Exit run(const Arguments& arguments) {
    const std::string name = arguments.value("EVENT");
    if (name.empty() || name.size() > max_event_name) {
        throw Error(formatted("an event's name takes 1 to {} characters", max_event_name), "", Exit::usage);
    }
    const std::string id = fleet::resolve_id(arguments.value("--id"));
    store::append_event(id, {.name = name, .source = "emit", .text = arguments.text_or_file("--text", true)});
    ipc::wake(id);
    return Exit::done;
}

Verb describe() {
    return {.summary = "Report an agent's state, or log an event",
            .details =
                "`working`, `waiting` and `idle` set the state, with the activity, the question or the answer as "
                "the text. Any other event is only logged. Any program that calls this is a full agent.",
            .parameters = {{"EVENT", "working, waiting, idle, or a name of your own"},
                           {"--text TEXT", "What goes with it"},
                           {"--file FILE", "Read that text from a file, or from stdin for -"},
                           {"--id ID", "The agent, if not the one that this runs in"}},
            .example = "roost emit waiting --text 'Deploy to staging?'",
            .run = run};
}

const RegisteredVerb registered({"emit", Topic::talk, describe});

} // namespace roost::cli::emit_verb
