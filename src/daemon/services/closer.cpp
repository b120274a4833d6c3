// Ends agents' processes. Once one is gone, the tracker closes its pane.

#include <csignal>

#include "roost/daemon/service.h"
#include "roost/store/fields.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"

namespace roost::daemon {
namespace {

using store::State;

constexpr Time grace = 5000;
constexpr Time give_up = 20'000;

class Closer : public Service {
public:
    explicit Closer(Context& context) : m_context(context) {
        context.listener.handle("close", [this](const Json& request, const PeerPtr& peer) {
            const Agent& agent = m_context.roster.get(request.at("id"));
            const loop::Callback go = peer->guard([this, request, peer] { close(request, peer); });
            // Who watches, and whether it is idle, must be known as of now.
            store::is_live(agent.status.state) ? m_context.tracker.server_of(agent).sync(go) : go();
        });
        // Covers a closing that a daemon before us began, and one that another service asks for.
        context.tracker.on_listing([this](ServerTracker& server) {
            for (const auto& [id, agent] : m_context.roster.agents()) {
                if (agent.status.closing && store::is_live(agent.status.state) && server.pane_of(agent) != nullptr) {
                    begin(agent);
                }
            }
        });
        context.roster.on_status([this](Agent& agent, const store::Status& /*before*/) {
            if (m_closings.contains(agent.record.id)) {
                m_timer.start(0ms, [this] { check(); });
            }
        });
    }

    bool busy() const override { return !m_closings.empty(); }

private:
    struct Closing {
        store::Place place;
        std::set<pid_t> groups;
        Time began = 0;
        std::vector<PeerPtr> waiters;
    };

    Context& m_context;
    std::map<std::string, Closing> m_closings; ///< by id
    loop::Timer m_timer;

    static void refuse_if_unfit(const Agent& agent, const Json& request) {
        const std::string& id = agent.record.id;
        if (agent.launching) {
            throw Error(formatted("{} is still being started", id), "Try again in a moment.", Exit::blocked);
        }
        if (request.value("only_if_idle", false) && agent.status.state != State::idle) {
            throw Error(formatted("{} is {}, not idle", id, store::name_of(agent.status.state)),
                        formatted("Wait for it with `roost wait {0}`, or end it with `roost kill {0}`.", id),
                        Exit::blocked);
        }
        if (request.value("unless_watched", false) && agent.watched) {
            throw Error(formatted("someone is watching {}", id), "", Exit::blocked);
        }
    }

    void close(const Json& request, const PeerPtr& peer) {
        Agent& agent = m_context.roster.get(request.at("id"));
        const State as = request.at("as");
        if (!store::is_live(agent.status.state)) {
            store::Status status = agent.status;
            if (as == State::stopped && (status.state == State::parked || status.lost)) {
                status.closing = as;
                status.lost = false;
                m_context.roster.set_status(agent, agents::after_ending(std::move(status), {}, now()), "close");
            }
            return peer->reply(agent.view());
        }
        m_context.roster.read_events(agent);
        if (!agent.status.closing) {
            refuse_if_unfit(agent, request);
        }
        store::Status status = agent.status;
        status.closing = status.closing == State::stopped ? State::stopped : as;
        m_context.roster.set_status(agent, std::move(status), "close");
        begin(agent).waiters.push_back(peer);
    }

    Closing& begin(const Agent& agent) {
        const auto [entry, is_new] =
            m_closings.try_emplace(agent.record.id, Closing{.place = agent.status.place, .began = now()});
        Closing& closing = entry->second;
        const auto process = platform::process_info(closing.place.pid);
        if (is_new && process && process->started == closing.place.pid_started) {
            // A shell runs its command in a group of its own, and ends on a hang-up only.
            closing.groups = {process->group, process->foreground_group};
            std::erase_if(closing.groups, [](pid_t group) { return group <= 1; });
            signal_groups(closing, SIGTERM);
            signal_groups(closing, SIGCONT);
            if (process->is_interactive_shell) {
                kill(process->pid, SIGHUP);
            }
        }
        if (is_new) {
            m_timer.start(1ms, [this] { check(); });
        }
        return closing;
    }

    static void signal_groups(const Closing& closing, int signal) {
        for (const pid_t group : closing.groups) {
            kill(-group, signal);
        }
    }

    /// Forgets each group once it is empty, so that its number is never signalled after it may have been reused.
    void forget_ended_groups() {
        std::optional<std::vector<platform::ProcessInfo>> running;
        for (auto& [id, closing] : m_closings) {
            std::erase_if(closing.groups, [&](pid_t group) {
                if (kill(-group, 0) != 0) {
                    return true;
                }
                if (platform::process_info(group)) {
                    return false;
                }
                // Its members may all be zombies, which take signals but never go.
                running = running ? std::move(running) : platform::all_processes();
                return std::ranges::find(*running, group, &platform::ProcessInfo::group) == running->end();
            });
        }
    }

    /// True once it is over, one way or the other.
    bool advance(const std::string& id, Closing& closing) {
        const Time waited = now() - closing.began;
        Agent* agent = m_context.roster.find(id);
        const bool pane_open =
            agent != nullptr && store::is_live(agent->status.state) && agent->status.place.run == closing.place.run;
        if (waited >= grace) {
            signal_groups(closing, SIGKILL);
        }
        if (closing.groups.empty() && pane_open) {
            m_context.tracker.server_of(*agent).list({});
        }
        const bool ended = closing.groups.empty() && !pane_open;
        if (!ended && waited < give_up) {
            return false;
        }
        for (const PeerPtr& peer : closing.waiters) {
            const std::string cause = closing.groups.empty() ? "tmux does not answer" : "its process does not end";
            ended ? peer->guard([&] { peer->reply(m_context.roster.get(id).view()); })()
                  : peer->fail(Error(formatted("cannot close {}: {}", id, cause)));
        }
        return true;
    }

    void check() {
        forget_ended_groups();
        Time newest = 0;
        for (auto entry = m_closings.begin(); entry != m_closings.end();) {
            newest = std::max(newest, entry->second.began);
            entry = advance(entry->first, entry->second) ? m_closings.erase(entry) : std::next(entry);
        }
        if (!m_closings.empty()) {
            m_timer.start(Duration(std::clamp<Time>((now() - newest) / 4, 2, 50)), [this] { check(); });
        }
    }
};

const RegisteredService closer_service{make_service<Closer>};

} // namespace
} // namespace roost::daemon
