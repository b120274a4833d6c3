#include <algorithm>

#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

using store::State;

constexpr Duration ref_watch_pace = 2s;
constexpr Duration min_fetch_gap = 4min;

bool has_tree(const Agent& agent) {
    const store::Record& record = agent.record;
    return record.tree && !record.shares_tree &&
           (!store::is_finished(agent.status.state) || path_taken(record.tree->path));
}

bool same_tree(const store::Record& one, const store::Record& other) {
    return one.tree && other.tree && one.tree->path == other.tree->path;
}

/// Differs after the main branch has moved, here or on origin. Agents' branches are a folder further down.
std::vector<fs::file_time_type> ref_stamps(const fs::path& common_dir) {
    std::vector<fs::file_time_type> stamps;
    for (const char* name : {"refs/heads", "refs/remotes/origin", "packed-refs", "reftable"}) {
        std::error_code missing;
        stamps.push_back(fs::last_write_time(common_dir / name, missing));
    }
    return stamps;
}

/// Takes checkpoints and keeps the insights fresh. A tree is read when its own agent pauses; then one job for the
/// repository compares what was read.
class Review : public Service {
public:
    explicit Review(Context& context) : m_roster(context.roster), m_jobs(context.jobs) {
        m_roster.on_status([this](Agent& agent, const store::Status& before) { notice_pause(agent, before); });
        m_roster.on_view([this](const std::string& id) { notice_departure(id); });
        handle(context, "await_checkpoints", &Review::await_checkpoints);
        handle(context, "busy_in_tree", &Review::name_busy_agent);
        handle(context, "tree_changed", &Review::tree_changed);
        handle(context, "refresh_insights", &Review::survey_all);
        handle(context, "fetch_projects", &Review::fetch_all);
        watch_refs();
    }

    bool busy() const override { return !m_due.empty(); }

private:
    struct Pending {
        int jobs = 0;
        std::vector<PeerPtr> waiters;
    };

    Roster& m_roster;
    Jobs& m_jobs;
    std::map<std::string, Pending> m_pending;
    std::map<std::string, fs::path> m_marked; ///< the repository of each agent that is shown as dirty or clashing
    std::map<fs::path, std::vector<fs::file_time_type>> m_stamps;
    std::map<fs::path, Time> m_fetched;
    std::set<fs::path> m_due;
    std::set<fs::path> m_refreshing;
    loop::Timer m_soon;
    loop::Timer m_watch;

    void handle(Context& context, const std::string& op, void (Review::*handler)(const Json&, const PeerPtr&)) {
        context.listener.handle(op, std::bind_front(handler, this));
    }

    /// For each repository, the ids of its agents that have a tree, a line each.
    std::map<fs::path, std::string> repositories() {
        std::map<fs::path, std::string> found;
        for (const auto& [id, agent] : m_roster.agents()) {
            if (has_tree(agent)) {
                found[agent.record.git_dir] += id + "\n";
            }
        }
        return found;
    }

    void notice_pause(const Agent& agent, const store::Status& before) {
        const store::Status& status = agent.status;
        const bool turn_ended = status.turns > before.turns;
        // An idle agent that roost closes has done nothing since its last turn.
        const bool ended = store::is_live(before.state) && !store::is_live(status.state) &&
                           !(before.state == State::idle && before.closing);
        if (!agent.record.tree || !(turn_ended || ended)) {
            return;
        }
        if (agent.record.shares_tree) {
            survey_owner(agent.record);
            return;
        }
        const std::string id = agent.record.id;
        const Time time = status.since != before.since ? status.since : now();
        ++m_pending[id].jobs;
        m_jobs.add({.lane = "review " + id,
                    .args = {"review-pause", id, format_time(time), turn_ended ? "turn" : "end"},
                    .done = [this, id, repository = agent.record.git_dir](const Outcome&) {
                        release_waiters(id);
                        m_roster.reload(id);
                        refresh(repository);
                    }});
    }

    void release_waiters(const std::string& id) {
        if (--m_pending[id].jobs == 0) {
            const Pending pending = std::move(m_pending.extract(id).mapped());
            for (const PeerPtr& peer : pending.waiters) {
                peer->reply();
            }
        }
    }

    /// The marks of an agent whose tree has gone, and those that it caused, must go too.
    void notice_departure(const std::string& id) {
        const Agent* agent = m_roster.find(id);
        if (agent != nullptr && agent->record.tree && (agent->insights.dirty || !agent->insights.conflicts.empty())) {
            m_marked[id] = agent->record.git_dir;
        }
        if (const auto marked = m_marked.find(id); marked != m_marked.end() && !(agent && has_tree(*agent))) {
            refresh(marked->second);
            m_marked.erase(marked);
        }
    }

    void reload_printed(const Outcome& outcome) {
        for (const std::string& id : split(outcome.out, '\n')) {
            m_roster.reload(id);
        }
    }

    void refresh(const fs::path& repository) {
        m_due.insert(repository);
        m_soon.start(0ms, [this] { start_refreshes(); });
    }

    /// A repository has one job at a time, and all that happens meanwhile calls for one more.
    void start_refreshes() {
        std::vector<fs::path> ready;
        std::ranges::set_difference(m_due, m_refreshing, std::back_inserter(ready));
        auto ids = ready.empty() ? std::map<fs::path, std::string>{} : repositories();
        for (const fs::path& repository : ready) {
            m_refreshing.insert(m_due.extract(repository));
            m_stamps[repository] = ref_stamps(repository);
            m_jobs.add({.lane = "insights " + repository.native(),
                        .args = {"refresh-insights", repository},
                        .input = ids[repository],
                        .done = [this, repository](const Outcome& outcome) {
                            m_refreshing.erase(repository);
                            if (m_due.contains(repository)) {
                                refresh(repository);
                            }
                            reload_printed(outcome);
                        }});
        }
    }

    /// One lane for all repositories, so that these never crowd out a checkpoint.
    void survey(const fs::path& repository, const std::string& ids, Strings flags) {
        flags.insert(flags.begin(), "survey-trees");
        m_jobs.add({.lane = "survey", .args = flags, .input = ids, .done = [this, repository](const Outcome& outcome) {
                        reload_printed(outcome);
                        refresh(repository);
                    }});
    }

    void survey_owner(const store::Record& guest) {
        for (const auto& [id, agent] : m_roster.agents()) {
            if (same_tree(agent.record, guest) && has_tree(agent)) {
                survey(guest.git_dir, id, {});
            }
        }
    }

    void watch_refs() {
        m_watch.start(ref_watch_pace, [this] {
            watch_refs();
            std::set<std::string> seen;
            for (const auto& [id, agent] : m_roster.agents()) {
                const fs::path& repository = agent.record.git_dir;
                if (!store::is_finished(agent.status.state) && has_tree(agent) && seen.insert(repository).second &&
                    m_stamps[repository] != ref_stamps(repository)) {
                    refresh(repository);
                }
            }
        });
    }

    void await_checkpoints(const Json& request, const PeerPtr& peer) {
        const std::string id = request.at("id");
        if (Agent* agent = m_roster.find(id); agent != nullptr && store::is_live(agent->status.state)) {
            m_roster.read_events(*agent);
        }
        if (m_pending.contains(id)) {
            m_pending[id].waiters.push_back(peer);
        } else {
            peer->reply();
        }
    }

    void name_busy_agent(const Json& request, const PeerPtr& peer) {
        const store::Record& record = m_roster.get(request.at("id")).record;
        for (auto& [id, agent] : m_roster.agents()) {
            if (store::is_live(agent.status.state) && same_tree(agent.record, record)) {
                m_roster.read_events(agent);
                if (agent.status.state != State::idle) {
                    peer->reply({{"id", id}, {"state", store::name_of(agent.status.state)}});
                    return;
                }
            }
        }
        peer->reply();
    }

    void tree_changed(const Json& request, const PeerPtr& peer) {
        m_roster.reload(request.at("id"));
        refresh(m_roster.get(request.at("id")).record.git_dir);
        peer->reply();
    }

    void survey_all(const Json& /*request*/, const PeerPtr& peer) {
        for (const auto& [repository, ids] : repositories()) {
            survey(repository, ids, {"--stalest"});
        }
        peer->reply();
    }

    void fetch_all(const Json& /*request*/, const PeerPtr& peer) {
        for (const auto& entry : repositories()) {
            const fs::path& repository = entry.first;
            if (now() - m_fetched[repository] >= min_fetch_gap.count()) {
                m_fetched[repository] = now();
                m_jobs.add({.lane = "fetch " + repository.native(),
                            .args = {"fetch-project", repository},
                            .mostly_waits = true,
                            .done = [this, repository](const Outcome&) { refresh(repository); }});
            }
        }
        peer->reply();
    }
};

const RegisteredService review_service{make_service<Review>};

} // namespace
} // namespace roost::daemon
