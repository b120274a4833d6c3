// Keeps the pull request column fresh, in the background and only while someone looks.

#include "roost/daemon/lookers.h"
#include "roost/daemon/service.h"
#include "roost/forge/forge.h"

namespace roost::daemon {
namespace {

class Requests : public Service {
public:
    explicit Requests(Context& context) : m_context(context) {
        on_look(context.listener, [this](const Environment& credentials) { look(credentials); });
        context.listener.handle("look", [](const Json& /*request*/, const PeerPtr& peer) { peer->reply(); });
    }

private:
    /// The last refresh of one project.
    struct Refresh {
        Time started = 0;
        bool running = false;
        Time ended = 0;
        std::size_t agents = 0;
        std::set<std::string> logins; ///< fingerprints of the credentials tried: another's may get further
    };

    struct Members {
        Strings ids;
        Time newest = 0;
    };

    Context& m_context;
    std::map<fs::path, Refresh> m_refreshes;
    loop::Timer m_timer;
    Time m_last_round = 0;

    /// A burst of starts and listings becomes one round.
    void look(const Environment& credentials) {
        if (credentials.contains("PATH") && forge::has_tool(credentials.at("PATH"))) {
            const Duration delay = std::clamp<Duration>(1s - Duration(now() - m_last_round), 1ms, 1s);
            m_timer.start(delay, [this, credentials] { refresh_due(credentials); });
        }
    }

    void refresh_due(const Environment& credentials) {
        m_last_round = now();
        const std::string login = fingerprint(dump_json(credentials));
        for (const auto& [project, members] : projects()) {
            Refresh& last = m_refreshes[project];
            const bool outdated = Duration(std::abs(now() - last.ended)) >= 1min || members.newest >= last.started ||
                                  members.ids.size() > last.agents;
            if (!last.running && (outdated || !last.logins.contains(login))) {
                last = {.started = now(),
                        .running = true,
                        .agents = members.ids.size(),
                        .logins = outdated ? std::set<std::string>{} : last.logins};
                last.logins.insert(login);
                refresh(project, members.ids, credentials);
            }
        }
    }

    std::map<std::string, Members> projects() const {
        std::map<std::string, Members> found;
        for (const auto& [id, agent] : m_context.roster.agents()) {
            if (agent.record.tree && !agent.record.tree->branch.empty()) {
                Members& members = found[agent.record.project];
                members.ids.push_back(id);
                members.newest = std::max(members.newest, agent.record.created);
            }
        }
        return found;
    }

    void refresh(const fs::path& project, const Strings& ids, const Environment& credentials) {
        const auto done = [this, project](const Outcome& outcome) {
            m_refreshes[project].running = false;
            m_refreshes[project].ended = now();
            for (const std::string& id : split(outcome.out, '\n')) {
                m_context.roster.reload(id);
            }
        };
        m_context.jobs.add({.lane = "requests " + project.native(),
                            .args = {"refresh-requests"},
                            .input = dump_json({{"ids", ids}, {"credentials", credentials}}),
                            .timeout = 5min,
                            .mostly_waits = true,
                            .done = done});
    }
};

const RegisteredService requests_service{make_service<Requests>};

} // namespace
} // namespace roost::daemon
