#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

constexpr int history_lines = 100;
constexpr Duration quick_pace = 100ms;

/// How many captures in a row must be alike before the quick pace ends.
constexpr int quiet_captures = 3;

/// The `watch_pane` op: sends an agent's pane, in colour, each time it has changed. The tracker's listings tell when
/// a quiet pane prints again, so a quiet pane costs nothing here.
class PaneFeed : public Service {
public:
    explicit PaneFeed(Context& context) : m_context(context) {
        context.listener.handle("watch_pane", [this](const Json& request, const PeerPtr& peer) {
            const auto watch = std::make_shared<Watch>(m_context.roster.get(string_at(request, "id")).record.id, peer);
            m_watches.insert(watch);
            peer->on_close = [this, weak = std::weak_ptr(watch)] { m_watches.erase(weak.lock()); };
            capture(watch);
        });
        context.tracker.on_listing([this](ServerTracker& server) { capture_those_that_printed(server); });
    }

private:
    struct Watch {
        Watch(std::string agent, PeerPtr watcher) : id(std::move(agent)), peer(std::move(watcher)) {}

        std::string id;
        PeerPtr peer;
        std::string sent;
        Time captured = 0;
        int alike = 0;
        bool open = false; ///< a capture is under way
        loop::Timer next;
    };

    using WatchPtr = std::shared_ptr<Watch>;

    Context& m_context;
    std::set<WatchPtr> m_watches;

    void capture_those_that_printed(const ServerTracker& server) {
        for (const WatchPtr& watch : m_watches) {
            const Agent* agent = m_context.roster.find(watch->id);
            const tmux::Pane* pane = agent != nullptr ? server.pane_of(*agent) : nullptr;
            // tmux gives the time of output in whole seconds.
            if (pane != nullptr && pane->activity + 1000 > watch->captured && !watch->next.running()) {
                capture(watch);
            }
        }
    }

    void capture(const WatchPtr& watch) {
        const Agent* agent = m_context.roster.find(watch->id);
        if (agent == nullptr || agent->status.place.pane.empty() || std::exchange(watch->open, true)) {
            return;
        }
        watch->captured = now();
        const tmux::Line line{
            {"capture-pane", "-p", "-e", "-J", "-S", std::to_string(-history_lines), "-t", agent->status.place.pane}};
        m_context.tracker.server_of(*agent).link().request(
            line, [this, weak = std::weak_ptr(watch)](const tmux::Reply& reply) {
                if (const WatchPtr still = weak.lock()) {
                    take(still, reply);
                }
            });
    }

    void take(const WatchPtr& watch, const tmux::Reply& reply) {
        watch->open = false;
        if (reply.ok && reply.output != watch->sent) {
            watch->alike = 0;
            watch->sent = reply.output;
            watch->peer->reply({{"text", reply.output}});
        }
        if (++watch->alike <= quiet_captures) {
            // The timer goes with the watch, so it never outlives it.
            watch->next.start(quick_pace, [this, weak = std::weak_ptr(watch)] { capture(weak.lock()); });
        }
    }
};

const RegisteredService pane_feed_service{make_service<PaneFeed>};

} // namespace
} // namespace roost::daemon
