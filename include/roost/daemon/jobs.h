#pragma once

#include <deque>
#include <map>

#include "roost/util/loop.h"

namespace roost::daemon {

/// Background work, run as `roost ARGS...` so that git and hooks never block the loop.
struct Job {
    /// Jobs of one lane run one at a time, in order. A job equal to one still waiting in its lane is dropped.
    std::string lane;
    Strings args;
    std::string input;
    Duration timeout = 10min; ///< then it is killed, with all that it started
    /// It mostly waits (on the network, a hook, a low priority), so it does not take one of the few CPU slots.
    bool mostly_waits = false;
    std::function<void(const Outcome&)> done; ///< optional. A failure is written to the daemon's log in any case
};

class Jobs {
public:
    void add(Job job);
    bool busy() const { return !m_lanes.empty(); }

private:
    struct Lane {
        std::deque<Job> waiting;
        std::optional<loop::AsyncRun> running;
    };

    std::map<std::string, Lane> m_lanes;
    std::deque<std::string> m_ready; ///< lanes whose first job waits for a slot
    std::size_t m_slots_taken = 0;

    void advance(const std::string& name);
    void start(const std::string& name);
};

} // namespace roost::daemon
