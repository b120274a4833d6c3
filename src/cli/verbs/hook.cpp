#include <csignal>

#include <unistd.h>

#include "roost/agents/gemini.h"
#include "roost/agents/hook.h"
#include "roost/cli/verb.h"
#include "roost/ipc/client.h"
#include "roost/util/environment.h"

namespace roost::cli::hook_verb {

constexpr std::size_t largest_payload = 64 << 20;
constexpr unsigned seconds_allowed = 3;

void report(const std::string& id) {
    const auto event = agents::event_of_hook(parse_json(read_all(0, "the hook's input", largest_payload), "a hook"));
    if (event && agents::hook_is_from_agent(id)) {
        store::append_event(id, *event);
        ipc::wake(id);
    }
}

/// An agent acts on a hook's output and status, and waits for it: whatever happens, this is silent, brief and 0.
Exit run_hook(const Arguments& /*arguments*/) {
    std::signal(SIGALRM, [](int) { _exit(0); });
    alarm(seconds_allowed);
    try {
        report(env("ROOST_ID"));
    } catch (const std::exception&) {
        // The screen still tells the state.
    }
    return Exit::done;
}

Exit find_conversation(const Arguments& arguments) {
    const std::string id = arguments.value("ID");
    const auto record = store::find_record(id);
    const store::Status status = store::load_status(id);
    const auto event = record ? agents::find_gemini_conversation(*record, status) : std::nullopt;
    if (event && (event->text != status.answer || string_at(event->data, "transcript") != status.transcript)) {
        store::append_event(id, *event);
        ipc::wake(id);
    }
    return Exit::done;
}

const RegisteredVerb hook({"hook", Topic::internal, [] { return Verb{.run = run_hook}; }});
const RegisteredVerb finder({"find-conversation", Topic::internal,
                             [] { return Verb{.parameters = {{"ID"}}, .run = find_conversation}; }});

} // namespace roost::cli::hook_verb
