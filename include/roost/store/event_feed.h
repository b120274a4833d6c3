#pragma once

#include <map>

#include "roost/store/events.h"
#include "roost/util/text.h"

namespace roost::store {

struct AgentEvent {
    std::string id;
    Event event;
};

/// The event logs of several agents as one.
class EventFeed {
public:
    /// No ids: every agent, those that come later included.
    explicit EventFeed(Strings ids) : m_ids(std::move(ids)) {}

    /// What has been logged since the last call, in time order.
    std::vector<AgentEvent> next();

private:
    struct Place {
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
        std::string tail; ///< tells the log from that of a later agent with the same id
    };

    Strings m_ids;
    std::map<std::string, Place> m_places;

    void read(const std::string& id, std::vector<AgentEvent>& events);
};

} // namespace roost::store
