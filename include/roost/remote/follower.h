#pragma once

#include "roost/remote/ssh.h"
#include "roost/util/loop.h"

namespace roost::remote {

/// Follows one host's fleet on the event loop, and connects again whenever the link ends.
class Follower {
public:
    /// `on_frame` may throw to refuse a frame, which ends the link. `on_down` hears why each link or attempt ended.
    Follower(Host host, std::function<void(const Json&)> on_frame, std::function<void(const Error&)> on_down);

    const Host& host() const { return m_host; }

    /// A person is looking: lets the host refresh what it shows, or tries a host that is down a little sooner.
    void look();

    /// The host has just been reached by other means, so a pause would be in vain.
    void retry_now();

private:
    Host m_host;
    std::function<void(const Json&)> m_on_frame;
    std::function<void(const Error&)> m_on_down;
    std::optional<Ssh> m_ssh;
    std::optional<loop::FdWatch> m_output;
    std::optional<loop::FdWatch> m_errors;
    loop::Timer m_timer; ///< with a link: the limit on silence; without: the next attempt
    Duration m_pause{0};
    Time m_attempted = 0;
    Time m_looked = 0;
    bool m_refused = false; ///< the host turned the login down

    void connect();
    void read_output();
    void await_end(int tries);
    void drop(const Error& cause);
    void expect_within(Duration limit);
};

} // namespace roost::remote
