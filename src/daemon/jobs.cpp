#include "roost/daemon/jobs.h"

#include <algorithm>
#include <thread>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"

namespace roost::daemon {

void Jobs::add(Job job) {
    const std::string name = job.lane;
    const bool idle = !m_lanes.contains(name);
    Lane& lane = m_lanes[name];
    const auto same = std::ranges::find_if(
        lane.waiting, [&](const Job& other) { return other.args == job.args && other.input == job.input; });
    if (same == lane.waiting.end()) {
        lane.waiting.push_back(std::move(job));
    } else if (job.done) {
        same->done = [first = std::move(same->done), second = std::move(job.done)](const Outcome& outcome) {
            if (first) {
                first(outcome);
            }
            second(outcome);
        };
    }
    if (idle) {
        advance(name);
    }
}

void Jobs::advance(const std::string& name) {
    static const std::size_t slots = std::clamp(std::thread::hardware_concurrency(), 2U, 8U);
    const Lane& lane = m_lanes.at(name);
    if (lane.waiting.empty()) {
        m_lanes.erase(name);
    } else if (lane.waiting.front().mostly_waits) {
        start(name);
    } else {
        m_ready.push_back(name);
    }
    while (!m_ready.empty() && m_slots_taken < slots) {
        const std::string next = std::move(m_ready.front());
        m_ready.pop_front();
        start(next);
    }
}

void Jobs::start(const std::string& name) {
    Lane& lane = m_lanes.at(name);
    Job job = std::move(lane.waiting.front());
    lane.waiting.pop_front();
    Command command{
        .argv = {platform::executable()}, .input = std::move(job.input), .timeout = job.timeout, .own_session = true};
    append(command.argv, job.args);
    m_slots_taken += job.mostly_waits ? 0 : 1;
    const auto finish = [this, name, job = std::move(job)](const Outcome& outcome) {
        m_slots_taken -= job.mostly_waits ? 0 : 1;
        if (!outcome.ok()) {
            loop::guarded([&] { throw Error(formatted("the job {} failed: {}", job.args.at(0), outcome.reason())); });
        }
        if (job.done) {
            loop::guarded([&] { job.done(outcome); });
        }
        m_lanes.at(name).running.reset();
        advance(name);
    };
    try {
        lane.running.emplace(command, finish);
    } catch (const Error& error) {
        finish({.status = 127, .err = error.what()});
    }
}

} // namespace roost::daemon
