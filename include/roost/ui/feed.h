#pragma once

#include "roost/ui/card.h"
#include "roost/ui/runner.h"

namespace roost::ui {

/// Keeps the card filled: the daemon pushes the pane, and the other pages are read again when the agent changes.
class Feed {
public:
    Feed(Card& card, Runner& runner, loop::Callback on_change);

    /// Call it before each frame; it never waits. With no agent, as when the card is out of sight, nothing is fed.
    void follow(const Agent* agent, bool connected);

private:
    Card& m_card;
    Runner& m_runner;
    loop::Callback m_on_change;
    std::string m_subject;                 ///< names the agent and the tab
    std::string m_version;                 ///< differs once the page may be out of date
    std::map<std::string, Content> m_seen; ///< by subject, to show until a fresh page comes
    loop::Timer m_delay;
    std::optional<loop::LineStream> m_pane;
    int m_reads = 0;
    loop::Callback m_next_read;
    std::int64_t m_reads_started = 0;
    std::int64_t m_newest_read = 0;

    void deliver(const std::string& subject, Content content);
    void watch_pane(const std::string& id);
    void read(const Agent& agent, Tab tab);
};

} // namespace roost::ui
