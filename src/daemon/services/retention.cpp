// Looks for records past `retention_days` at the start and hourly. Only a record that is that old costs a process.

#include "roost/store/retention.h"

#include "roost/daemon/service.h"
#include "roost/util/paths.h"

namespace roost::daemon {
namespace {

class Retention : public Service {
public:
    explicit Retention(Context& context) : m_context(context) {
        m_timer.start(0ms, [this] { look(); });
    }

private:
    Context& m_context;
    loop::Timer m_timer;

    /// Records that an unlanded branch keeps come up at each look, and the daemon may start many times a day.
    static bool asked_today(const Strings& ids) {
        const fs::path file = run_dir() / "retention";
        const std::string question = std::to_string(Duration(now()) / 24h) + " " + fingerprint(join(ids, " "));
        if (read_file_if_present(file) == question) {
            return true;
        }
        write_file(file, question);
        return false;
    }

    void look() {
        m_timer.start(1h, [this] { look(); });
        Strings ids;
        for (const auto& [id, agent] : m_context.roster.agents()) {
            if (is_finished(agent.status.state) &&
                is_past_retention(agent.record, agent.status,
                                  m_context.settings.get(agent.record.project)->retention_days, now())) {
                ids.push_back(id);
            }
        }
        if (!ids.empty() && !asked_today(ids)) {
            m_context.jobs.add({.lane = "retention", .args = {"expire-records"}});
        }
    }
};

const RegisteredService retention_service{make_service<Retention>};

} // namespace
} // namespace roost::daemon
