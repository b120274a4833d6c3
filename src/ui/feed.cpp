#include "roost/ui/feed.h"

#include <algorithm>

#include "roost/ipc/client.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::ui {
namespace {

/// A cursor that only passes over an agent starts nothing.
constexpr Duration settling_time = 30ms;
constexpr Duration time_between_refreshes = 500ms;
constexpr std::size_t most_pages_kept = 64;

/// More than one, so that a host that does not answer cannot hold up the next agent's page.
constexpr int most_reads = 2;

std::string version_of(const Agent& agent, Tab tab, bool connected) {
    const store::Insights& insights = agent.insights;
    if (tab == Tab::pane) {
        return formatted("{} {}", agent.pane, connected);
    }
    std::string version = formatted("{} {} {} {} {} {} {} {}", agent.since, agent.turns, agent.stale_since,
                                    insights.added, insights.removed, insights.dirty, insights.ahead, agent.summary);
    for (const store::RequestInsight& request : insights.requests) {
        version += request.url + request.standing + request.title;
    }
    return version;
}

Strings words_for(Tab tab, const std::string& id) {
    if (tab == Tab::conversation) {
        return {"logs", id, "--json", "--last", "200"};
    }
    return tab == Tab::diff ? Strings{"diff", id} : Strings{"checkpoints", id, "--json"};
}

/// For a command, or a program that reports no answers, the output saved with its record stands in for them.
Content conversation_of(const Agent& agent, const Outcome& outcome) {
    std::vector<store::Message> messages;
    for (const Json& item : outcome.ok() ? parse_json(outcome.out, "its conversation") : Json()) {
        if (auto message = store::message_from_json(item)) {
            messages.push_back(std::move(*message));
        }
    }
    const auto from_user = [](const store::Message& message) { return message.role == store::Message::Role::user; };
    if (agent.host.empty() && !store::is_live(agent.state) && std::ranges::all_of(messages, from_user)) {
        constexpr std::size_t tail = 64 << 10;
        const std::string output = read_file_if_present(fs::path(agent.record) / "agent.log").value_or("");
        if (!trim(output).empty()) {
            return pane_content(std::string_view(output).substr(output.size() - std::min(output.size(), tail)));
        }
    }
    return conversation_content(agent, std::move(messages));
}

Content content_for(Tab tab, const Agent& agent, const Outcome& outcome) {
    try {
        if (tab == Tab::conversation) {
            return conversation_of(agent, outcome);
        }
        if (!outcome.ok()) {
            return notice(complaint(outcome));
        }
        return tab == Tab::diff ? diff_content(outcome.out, std::string(trim(outcome.err)))
                                : checkpoints_content(parse_json(outcome.out, "its checkpoints"));
    } catch (const std::exception& error) {
        return notice(error.what(), ink::red);
    }
}

} // namespace

Feed::Feed(Card& card, Runner& runner, loop::Callback on_change)
    : m_card(card), m_runner(runner), m_on_change(std::move(on_change)) {}

void Feed::follow(const Agent* agent, bool connected) {
    const Tab tab = agent != nullptr ? m_card.tab(*agent) : Tab::pane;
    const std::string subject = agent != nullptr ? formatted("{} {} {}", agent->id, agent->created, int(tab)) : "";
    const std::string version = agent != nullptr ? version_of(*agent, tab, connected) : "";
    const bool moved = std::exchange(m_subject, subject) != subject;
    if (std::exchange(m_version, version) == version && !moved) {
        return;
    }
    m_pane.reset();
    if (moved) {
        m_delay.stop();
        m_next_read = {};
        m_card.reset();
        m_card.set_content(m_seen.contains(subject) ? m_seen.at(subject) : Content());
    }
    if (agent == nullptr) {
        return;
    }
    if (tab == Tab::requests) {
        m_card.set_content(requests_content(*agent));
    } else if (tab == Tab::pane) {
        m_delay.start(0ms, [this, id = agent->id] { watch_pane(id); });
    } else {
        const Duration delay = m_delay.running() ? m_delay.remaining() : time_between_refreshes;
        m_delay.start(moved ? settling_time : delay, [this, copy = *agent, tab] { read(copy, tab); });
    }
}

void Feed::deliver(const std::string& subject, Content content) {
    if (m_seen.size() >= most_pages_kept) {
        m_seen.clear();
    }
    m_seen[subject] = content;
    if (subject == m_subject) {
        m_card.set_content(std::move(content));
        m_on_change();
    }
}

void Feed::watch_pane(const std::string& id) {
    if (!ipc::daemon_running()) {
        return; // the subscription starts it again, and `follow` hears of that
    }
    const auto on_line = [this](std::string_view line) {
        deliver(m_subject, pane_content(string_at(parse_json(line, "the pane"), "text")));
    };
    m_pane.emplace(ipc::open_stream("watch_pane", {{"id", id}}).release(), ipc::max_message, on_line, [] {});
}

void Feed::read(const Agent& agent, Tab tab) {
    if (m_reads >= most_reads) {
        m_next_read = [this, agent, tab] { read(agent, tab); };
        return;
    }
    ++m_reads;
    const auto content = std::make_shared<Content>();
    m_runner.run({.args = verb_on(agent.host, words_for(tab, bare_id(agent))),
                  .digest = [=](const Outcome& outcome) { *content = content_for(tab, agent, outcome); },
                  .done =
                      [this, content, subject = m_subject, number = ++m_reads_started](const Outcome&) {
                          --m_reads;
                          // A slow read must not replace the page of a later one.
                          if (number > m_newest_read) {
                              m_newest_read = number;
                              deliver(subject, *content);
                          }
                          if (m_next_read) {
                              std::exchange(m_next_read, {})();
                          }
                      }});
}

} // namespace roost::ui
