#include "roost/store/status.h"

#include <array>

#include "roost/store/fields.h"
#include "roost/store/record.h"
#include "roost/util/error.h"
#include "roost/util/paths.h"

namespace roost::store {
namespace {

constexpr std::array<std::string_view, 8> state_names{"starting", "working", "waiting", "idle",
                                                      "parked",   "done",    "failed",  "stopped"};

} // namespace

std::string_view name_of(State state) {
    return state_names.at(static_cast<std::size_t>(state));
}

std::optional<State> state_named(std::string_view name) {
    const auto* found = std::ranges::find(state_names, name);
    return found != state_names.end() ? std::optional(static_cast<State>(found - state_names.begin())) : std::nullopt;
}

void to_json(Json& json, State state) {
    json = name_of(state);
}

void from_json(const Json& json, State& state) {
    const auto named = state_named(json.get_ref<const std::string&>());
    if (!named) {
        throw Error("an agent has an unknown state");
    }
    state = *named;
}

template <class Io>
void fields(Io& io, Status& status) {
    io("state", status.state);
    io.time("since", status.since);
    io("evidence", status.evidence);
    io("summary", status.summary);
    io("question", status.question);
    io("choices", status.choices);
    io("error", status.error);
    io("exit", status.exit);
    io("answer", status.answer);
    io("turns", status.turns);
    io("conversation", status.conversation);
    io("transcript", status.transcript);
    io("caveat", status.caveat);
    io("socket", status.place.socket);
    io("run", status.place.run);
    io("pane", status.place.pane);
    io("session", status.place.session);
    io.nonzero("server_pid", status.place.server_pid);
    io.nonzero("pid", status.place.pid);
    io("pid_started", status.place.pid_started);
    io("reports", status.reports);
    io("lost", status.lost);
    io("closing", status.closing);
    io("events_read", status.events_read);
    io("memory", status.memory);
}

fs::path adoption_mark(const fs::path& socket, std::string_view server_pid, const std::string& pane) {
    return run_dir() / "adopted" / fingerprint(join({socket, std::string(server_pid), pane}, ","));
}

Status load_status(const std::string& id) {
    return load_or_default<Status>(record_dir(id) / "state.json");
}

void save_status(const std::string& id, const Status& status) {
    write_file(record_dir(id) / "state.json", dump_json(status, true) + "\n");
}

} // namespace roost::store
