#include "roost/daemon/service.h"
#include "roost/util/paths.h"
#include "roost/workspace/spare_stock.h"

namespace roost::daemon {
namespace {

/// Has spares made after a start, and looks at them now and then, since their base moves and they expire.
/// The same job cleans up after starts that were killed.
class Spares : public Service {
public:
    explicit Spares(Context& context) : m_jobs(context.jobs) {
        context.listener.handle("tend_spares", [this](const Json&, const PeerPtr& peer) {
            peer->reply();
            m_soon.start(250ms, [this] { tend(); });
        });
        look_after(3s);
    }

    bool busy() const override { return m_soon.running(); }

private:
    Jobs& m_jobs;
    loop::Timer m_soon;
    loop::Timer m_round;

    void tend() { m_jobs.add({.lane = "spares", .args = {"tend-spares"}, .timeout = 1h, .mostly_waits = true}); }

    void look_after(Duration delay) {
        m_round.start(delay, [this] {
            look_after(1min);
            if (!list_dir(workspace::spare_orders_dir()).empty() || !list_dir(state_dir() / "starts").empty()) {
                tend();
            }
        });
    }
};

const RegisteredService spares_service{make_service<Spares>};

} // namespace
} // namespace roost::daemon
