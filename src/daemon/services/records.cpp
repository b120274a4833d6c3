// Keeps each record folder in step with its agent. Whatever takes reading is left to `refresh-records`.

#include "roost/daemon/service.h"
#include "roost/store/ending.h"
#include "roost/store/session_log.h"

namespace roost::daemon {
namespace {

/// Changes that come within this span share one process.
constexpr Duration gather = 400ms;

/// A program may report the end of a turn before it has written the turn down, so its transcript gets a second look.
constexpr Duration second_look = 3s;

constexpr std::size_t most_per_job = 500;

bool changed_since_refresh(const Agent& agent) {
    std::error_code missing;
    const auto refreshed = fs::last_write_time(store::progress_file(agent.record.id), missing);
    const Time time =
        missing ? 0
                : std::chrono::ceil<Duration>(std::chrono::file_clock::to_sys(refreshed).time_since_epoch()).count();
    return time < agent.status.since;
}

class Records : public Service {
public:
    explicit Records(Context& context) : m_context(context) {
        Roster& roster = context.roster;
        roster.on_view([this](const std::string& id) { meet(id); });
        roster.on_status([this](Agent& agent, const store::Status& before) { follow(agent, before); });
        roster.on_evidence([this](Agent& agent, std::string_view evidence) { trace(agent, evidence); });
        roster.on_event([this](Agent& agent, const store::Event& event) {
            if (event.source == "emit") {
                mark(agent.record.id);
            }
        });
    }

    bool busy() const override { return !m_stale.empty(); }

private:
    Context& m_context;
    std::set<std::string> m_known;
    std::set<std::string> m_stale;
    std::set<std::string> m_unflushed;
    loop::Timer m_gather;
    loop::Timer m_second_look;
    bool m_refreshing = false;

    /// An earlier daemon may have ended with work undone.
    void meet(const std::string& id) {
        const Agent* agent = m_context.roster.find(id);
        if (agent == nullptr) {
            m_known.erase(id);
        } else if (m_known.insert(id).second && changed_since_refresh(*agent)) {
            mark(id);
        }
    }

    void follow(Agent& agent, const store::Status& before) {
        const std::string& id = agent.record.id;
        const store::Status& status = agent.status;
        const bool moved = status.transcript != before.transcript || status.conversation != before.conversation;
        if (status.state == before.state && status.turns == before.turns && !moved) {
            return;
        }
        mark(id);
        if (status.turns > before.turns && !status.transcript.empty()) {
            m_unflushed.insert(id);
        }
        // The record may have been removed under a live agent; the other observers must still hear.
        loop::guarded([&] {
            if (moved && (!status.transcript.empty() || !before.conversation.empty())) {
                store::append_event(id, {.name = "conversation",
                                         .source = "roost",
                                         .text = status.conversation,
                                         .data = {{"transcript", status.transcript.native()}}});
            }
            if (!store::ending_agrees(agent.record, status)) {
                const auto note = [&](store::Record& record) { store::note_ending(record, status); };
                note(agent.record);
                store::update_record(id, note);
            }
        });
    }

    void trace(const Agent& agent, std::string_view evidence) const {
        if (m_context.settings.get(agent.record.project)->log_level != "debug") {
            return;
        }
        const Json line{{"time", format_time(now())},
                        {"evidence", evidence},
                        {"state", name_of(agent.status.state)},
                        {"reason", agent.status.evidence}};
        loop::guarded([&] { append_file(store::record_dir(agent.record.id) / "trace.jsonl", dump_json(line) + "\n"); });
    }

    void mark(const std::string& id) {
        m_stale.insert(id);
        schedule();
    }

    void schedule() {
        if (!m_stale.empty() && !m_refreshing && !m_gather.running()) {
            m_gather.start(gather, [this] { refresh(); });
        }
    }

    void refresh() {
        Strings args{"refresh-records"};
        while (!m_stale.empty() && args.size() <= most_per_job) {
            args.push_back(std::move(m_stale.extract(m_stale.begin()).value()));
        }
        if (!m_unflushed.empty() && !m_second_look.running()) {
            m_second_look.start(second_look, [this, ids = std::exchange(m_unflushed, {})] {
                m_stale.insert(ids.begin(), ids.end());
                schedule();
            });
        }
        m_refreshing = true;
        m_context.jobs.add({.lane = "records", .args = args, .done = [this](const Outcome&) {
                                m_refreshing = false;
                                schedule();
                            }});
    }
};

const RegisteredService records_service{make_service<Records>};

} // namespace
} // namespace roost::daemon
