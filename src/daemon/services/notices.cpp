// Tells people, once, when an agent that nobody is watching starts to wait or ends a turn.

#include <fcntl.h>
#include <unistd.h>

#include "roost/daemon/service.h"
#include "roost/tmux/commands.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::daemon {
namespace {

using store::State;

constexpr Duration gathering = 150ms; // agents that finish together make one notice
constexpr std::size_t notice_width = 160;
constexpr std::size_t names_shown = 6;

/// What a notice was, or would have been, last given for.
struct Mark {
    State state = State::stopped;
    std::int64_t turns = 0;
    std::string question;
};

struct Notice {
    std::string id;
    std::string verb;
    std::string detail;
};

/// Empty if the change is not worth a notice.
std::string verb_for(const Mark& before, const store::AgentView& agent) {
    // Its parent takes a child's answer, so that is no news for a person.
    const bool is_child = !agent.parent.empty();
    if (agent.state == State::waiting) {
        return before.state != State::waiting || (!before.question.empty() && before.question != agent.question)
                   ? "is waiting"
                   : "";
    }
    if (agent.state == State::done || agent.state == State::failed) {
        return !store::is_live(before.state) ? "" : agent.state == State::failed ? "failed" : is_child ? "" : "is done";
    }
    if (agent.turns > before.turns && store::is_live(agent.state) && agent.summary != "interrupted") {
        return !agent.error.empty() ? "hit an error" : is_child ? "" : "finished its turn";
    }
    return "";
}

std::string compose(std::vector<Notice> notices) {
    if (notices.size() == 1) {
        const Notice& only = notices[0];
        return one_line(formatted("{} {}{}{}", only.id, only.verb, only.detail.empty() ? "" : ": ", only.detail),
                        notice_width);
    }
    std::ranges::stable_partition(notices, [](const Notice& notice) { return notice.verb == "is waiting"; });
    Strings parts;
    for (const Notice& notice : notices) {
        if (parts.size() < names_shown) {
            parts.push_back(notice.id + " " + notice.verb);
        }
    }
    const std::size_t more = notices.size() - parts.size();
    return join(parts, ", ") + (more > 0 ? formatted(", and {} more", more) : "");
}

/// OSC 9, then a bell for terminals that do not know it. A terminal that is not reading misses it.
void ring(const tmux::Client& client, const std::string& text) {
    const Fd terminal(open(client.name.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    if (terminal && isatty(terminal.get()) != 0) {
        loop::guarded([&] { write_all(terminal.get(), formatted("\x1b]9;{}\a\a", text), client.name); });
    }
}

/// Until tmux 3.6 a message stops the client's panes from being redrawn, which is why it is brief.
void show(ServerTracker& server, const tmux::Client& client, const std::string& text, Duration delay) {
    tmux::Line line = tmux::show_message(client.name, text, delay);
    if (server.listing().version >= tmux::Version{3, 6}) {
        line[0].insert(line[0].begin() + 1, "-C");
    }
    server.link().request(line);
}

class Notices : public Service {
public:
    explicit Notices(Context& context) : m_context(context) {
        context.roster.on_view([this](const std::string& id) { changed(id); });
    }

    bool busy() const override { return !m_pending.empty(); }

private:
    Context& m_context;
    std::map<std::string, Mark> m_marks;
    std::map<fs::path, std::vector<Notice>> m_pending; ///< by project, whose settings say where they go
    loop::Timer m_timer;

    void changed(const std::string& id) {
        if (const Agent* agent = m_context.roster.find(id)) {
            consider(agent->view(), agent->record.project);
        } else if (const auto remote = m_context.roster.remote().find(id); remote == m_context.roster.remote().end()) {
            m_marks.erase(id);
        } else if (remote->second.stale_since == 0) {
            consider(remote->second, {});
        }
    }

    void consider(const store::AgentView& agent, const fs::path& project) {
        const Mark mark{agent.state, agent.turns, agent.question};
        // An agent first seen, as when the daemon starts, has had its notice.
        const Mark before = std::exchange(m_marks.try_emplace(agent.id, mark).first->second, mark);
        const std::string verb = verb_for(before, agent);
        if (verb.empty() || agent.watched) {
            return;
        }
        const std::string& detail = !agent.question.empty() ? agent.question
                                    : !agent.error.empty()  ? agent.error
                                                            : agent.summary;
        std::erase_if(m_pending[project], [&](const Notice& older) { return older.id == agent.id; });
        m_pending[project].push_back({agent.id, verb, detail});
        if (!m_timer.running()) {
            m_timer.start(gathering, [this] { flush(); });
        }
    }

    void flush() {
        std::map<std::string, std::vector<Notice>> by_way;
        for (const auto& [project, notices] : std::exchange(m_pending, {})) {
            for (const std::string& way : m_context.settings.get(project)->notify) {
                by_way[way].insert(by_way[way].end(), notices.begin(), notices.end());
            }
        }
        for (const auto& [way, notices] : by_way) {
            if (way == "desktop") {
                m_context.jobs.add({.lane = "desktop notices",
                                    .args = {"notify-desktop"},
                                    .input = compose(notices),
                                    .timeout = 10s,
                                    .mostly_waits = true});
            } else {
                const bool urgent = std::ranges::count(notices, "is waiting", &Notice::verb) > 0;
                show_people(way == "terminal", "roost: " + compose(notices), urgent ? 3s : 1500ms);
            }
        }
    }

    void show_people(bool at_terminal, const std::string& text, Duration delay) {
        for (const auto& [socket, tracked] : m_context.tracker.servers()) {
            tracked->list([at_terminal, text, delay, &server = *tracked] {
                for (const tmux::Client& client : server.people()) {
                    at_terminal ? ring(client, text) : show(server, client, text, delay);
                }
            });
        }
    }
};

const RegisteredService notices_service{make_service<Notices>};

} // namespace
} // namespace roost::daemon
