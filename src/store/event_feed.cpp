#include "roost/store/event_feed.h"

#include "roost/store/record.h"
#include "roost/util/lines.h"

namespace roost::store {

void EventFeed::read(const std::string& id, std::vector<AgentEvent>& events) {
    const fs::path file = events_file(id);
    const std::uint64_t size = size_of_file(file);
    Place& place = m_places[id];
    if (std::exchange(place.size, size) == size || size == 0) {
        return;
    }
    if (place.offset > 0 && fingerprint_before(file, place.offset) != place.tail) {
        place.offset = 0;
    }
    for (Event& event : read_events(id, place.offset)) {
        events.push_back({id, std::move(event)});
    }
    place.tail = fingerprint_before(file, place.offset);
}

std::vector<AgentEvent> EventFeed::next() {
    std::vector<AgentEvent> events;
    for (const std::string& id : m_ids.empty() ? record_ids() : m_ids) {
        read(id, events);
    }
    std::ranges::stable_sort(events, {}, [](const AgentEvent& entry) { return entry.event.time; });
    return events;
}

} // namespace roost::store
