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
        Time ended = 0; ///< zero while it runs
        std::size_t agents = 0;
        std::string failed_with; ///< a fingerprint of the credentials, if the forge could not be asked
    };

    struct Members {
        Strings ids;
        Time newest = 0;
    };

    Context& m_context;
    std::map<fs::path, Refresh> m_refreshes;
    loop::Timer m_after_reply;

    void look(const Environment& credentials) {
        m_after_reply.start(1ms, [this, credentials] {
            const std::string login = fingerprint(dump_json(credentials));
            for (const auto& [project, members] : projects()) {
                if (is_due(m_refreshes[project], members, login)) {
                    refresh(project, members.ids, credentials, login);
                }
            }
        });
    }

    std::map<std::string, Members> projects() const {
        std::map<std::string, Members> found;
        if (!forge::has_tool()) {
            return found;
        }
        for (const auto& [id, agent] : m_context.roster.agents()) {
            if (agent.record.tree && !agent.record.tree->branch.empty()) {
                Members& members = found[agent.record.project];
                members.ids.push_back(id);
                members.newest = std::max(members.newest, agent.record.created);
            }
        }
        return found;
    }

    static bool is_due(const Refresh& last, const Members& members, const std::string& login) {
        if (last.started != 0 && last.ended == 0) {
            return false;
        }
        const bool has_newcomer = members.newest >= last.started || members.ids.size() > last.agents;
        return Duration(now() - last.ended) >= 1min ||
               (last.failed_with.empty() ? has_newcomer : last.failed_with != login);
    }

    void refresh(const fs::path& project, const Strings& ids, const Environment& credentials,
                 const std::string& login) {
        m_refreshes[project] = {.started = now(), .agents = ids.size()};
        m_context.jobs.add({.lane = "requests " + project.native(),
                            .args = {"refresh-requests"},
                            .input = dump_json({{"ids", ids}, {"credentials", credentials}}),
                            .timeout = 5min,
                            .mostly_waits = true,
                            .done = [this, project, login](const Outcome& outcome) {
                                m_refreshes[project].ended = now();
                                m_refreshes[project].failed_with = outcome.ok() ? "" : login;
                                for (const std::string& id : split(outcome.out, '\n')) {
                                    m_context.roster.reload(id);
                                }
                            }});
    }
};

const RegisteredService registered{make_service<Requests>};

} // namespace
} // namespace roost::daemon
