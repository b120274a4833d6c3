// Says when idle agents are due to park. The job decides whether each really may.

#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

constexpr Time soon = 200;
constexpr Time memory_pace = 3000;
constexpr Time slowest_pace = 15'000; // so that a changed config takes effect

class Parking : public Service {
public:
    explicit Parking(Context& context) : m_context(context) {
        context.roster.on_view([this](const std::string& id) {
            const Agent* agent = m_context.roster.find(id);
            if (agent != nullptr && (agent->watched || m_watched.contains(id))) {
                m_not_before[id] = now() + park_after(*agent);
            }
            agent != nullptr && agent->watched ? void(m_watched.insert(id)) : void(m_watched.erase(id));
            if (agent != nullptr && agent->status.state == store::State::idle) {
                look_in(soon);
            }
        });
    }

private:
    Context& m_context;
    loop::Timer m_timer;
    std::set<std::string> m_watched;
    std::map<std::string, Time> m_not_before; ///< since someone has just looked at it, or it was just refused
    Time m_measured = 0;
    bool m_job_open = false;

    Time park_after(const Agent& agent) { return 1000 * m_context.settings.get(agent.record.project)->park_after; }

    void look_in(Time delay) {
        if (!m_timer.running() || Duration(delay) < m_timer.remaining()) {
            m_timer.start(Duration(delay), [this] { look(); });
        }
    }

    bool is_candidate(Agent& agent) {
        return agent.status.state == store::State::idle && !agent.record.pinned && !agent.record.adopted &&
               !agent.watched && !m_context.roster.rules(agent).adapter.resume.empty();
    }

    void look() {
        if (m_job_open) {
            return;
        }
        const Time time = now();
        std::erase_if(m_not_before, [&](const auto& entry) { return entry.second <= time; });
        Strings due;
        Time next = 0;
        for (auto& [id, agent] : m_context.roster.agents()) {
            if (!is_candidate(agent)) {
                continue;
            }
            const Time span = park_after(agent);
            const Time at = std::max(agent.status.since + span, m_not_before.contains(id) ? m_not_before[id] : 0);
            if (span != 0 && at <= time) {
                due.push_back(id);
                m_not_before[id] = time + std::clamp<Time>(span / 10, 1000, 60'000);
            }
            next = std::min(next == 0 ? time + slowest_pace : next, span != 0 ? at : time + slowest_pace);
        }
        const bool has_budget = next != 0 && m_context.settings.get()->park_memory.bytes > 0;
        if (!due.empty() || (has_budget && time >= m_measured + memory_pace)) {
            start_job(due);
        } else if (next != 0) {
            look_in(std::max(soon, (has_budget ? std::min(next, m_measured + memory_pace) : next) - time));
        }
    }

    void start_job(const Strings& due) {
        Job job{.lane = "parking", .args = {"auto-park"}, .mostly_waits = true};
        append(job.args, due);
        job.done = [this](const Outcome& /*outcome*/) {
            m_job_open = false;
            m_measured = now();
            look_in(soon);
        };
        m_job_open = true;
        m_context.jobs.add(std::move(job));
    }
};

const RegisteredService parking_service{make_service<Parking>};

} // namespace
} // namespace roost::daemon
