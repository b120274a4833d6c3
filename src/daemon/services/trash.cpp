#include "roost/workspace/trash.h"

#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

/// Tidies the trash when a removal asks, when the daemon starts, and every hour.
class Trash : public Service {
public:
    explicit Trash(Context& context) : m_jobs(context.jobs) {
        context.listener.handle("tidy_trash", [this](const Json&, const PeerPtr& peer) {
            tidy();
            peer->reply();
        });
        m_timer.start(0ms, [this] { tick(); });
    }

private:
    Jobs& m_jobs;
    loop::Timer m_timer;

    void tidy() { m_jobs.add({.lane = "trash", .args = {"tidy-trash"}, .timeout = 6h, .mostly_waits = true}); }

    void tick() {
        m_timer.start(1h, [this] { tick(); });
        std::error_code missing;
        if (!fs::is_empty(workspace::trash_dir(), missing) && !missing) {
            tidy();
        }
    }
};

const RegisteredService trash_service{make_service<Trash>};

} // namespace
} // namespace roost::daemon
