#pragma once

#include <vector>

#include "roost/util/clock.h"
#include "roost/util/files.h"
#include "roost/util/json.h"

namespace roost::store {

/// One line of an agent's `events.jsonl`.
struct Event {
    std::string name;
    std::string source; ///< `emit` and `hook` are the agent's own word and steer its state; `roost` is history
    std::string text;
    Json data = Json::object(); ///< further fields, written beside the others
    Time time = now();
    std::uint64_t end = 0; ///< once read: the offset just past its line
};

fs::path events_file(const std::string& id);

/// One write at the end of the file, from any process. Throws if the agent has no record.
void append_event(const std::string& id, const Event& event);

/// The whole lines after byte `offset`, which is moved past them. Damaged lines are skipped.
std::vector<Event> read_events(const std::string& id, std::uint64_t& offset);

Json event_to_json(const Event& event);

} // namespace roost::store
