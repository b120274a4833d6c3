#include <poll.h>

#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/store/event_feed.h"
#include "roost/store/session_log.h"
#include "roost/util/format.h"
#include "roost/util/local_time.h"
#include "roost/util/unicode.h"

namespace roost::cli::events_verb {

void print_as_json(const std::vector<store::AgentEvent>& events) {
    for (const auto& [id, event] : events) {
        Json json = event_to_json(event);
        json["id"] = id;
        print_json(json);
    }
}

/// `id_width` only grows, so that followed lines stay in their columns.
void print_as_text(const std::vector<store::AgentEvent>& events, std::size_t& id_width) {
    for (const store::AgentEvent& entry : events) {
        id_width = std::max(id_width, entry.id.size());
    }
    for (const auto& [id, event] : events) {
        const std::string what =
            formatted("{:<5}  {:<8}  {}", one_line(event.source, 20), one_line(event.name, 80), event_detail(event));
        print(formatted("{}  {}  {}\n", paint(format_local_time(event.time), Colour::dim),
                        paint(formatted("{:<{}}", id, id_width), Colour::cyan), trim(what)));
    }
}

/// Sleeps in proportion to what the last look cost. False once nobody reads our output any more.
bool pause_after(Duration look) {
    pollfd out{1, 0, 0};
    return std::fflush(stdout) == 0 &&
           poll(&out, 1, static_cast<int>(std::clamp(look * 20, 100ms, 1000ms).count())) <= 0;
}

Exit run(const Arguments& given) {
    Strings ids;
    std::ranges::transform(given.values("ID"), std::back_inserter(ids), fleet::resolve_id);
    store::EventFeed feed(ids);
    std::size_t id_width = 0;
    for (;;) {
        const Time start = now();
        const std::vector<store::AgentEvent> events = feed.next();
        given.has("--json") ? print_as_json(events) : print_as_text(events, id_width);
        if (!given.has("--follow") || !pause_after(Duration(now() - start))) {
            return Exit::done;
        }
    }
}

Verb describe() {
    return {.summary = "Show the event log of some agents, or all",
            .details = "The logs are merged in time order. Each line has the time, the agent, who reported the event "
                       "(roost, the agent's hook, or `roost emit`), its name and its text.",
            .parameters = {{"[ID...]", "The agents; with none, all of them"},
                           {"--follow", "Go on printing events as they come, those of new agents too"},
                           {"--json", "Print one JSON object a line"}},
            .example = "roost events --follow --json | jq 'select(.state == \"waiting\")'",
            .run = run};
}

const RegisteredVerb registered({"events", Topic::watch, describe});

} // namespace roost::cli::events_verb
