#include "roost/remote/follower.h"

#include <algorithm>

namespace roost::remote {
namespace {

constexpr Duration shortest_pause = 100ms;
constexpr Duration longest_pause = 15s;

/// Hosts ban an address that keeps failing to log in.
constexpr Duration longest_pause_if_refused = 10min;

/// The loop never waits for room in the pipe. A host that leaves our few bytes unread is soon dropped as silent.
bool at_once() {
    return true;
}

} // namespace

Follower::Follower(Host host, std::function<void(const Json&)> on_frame, std::function<void(const Error&)> on_down)
    : m_host(std::move(host)), m_on_frame(std::move(on_frame)), m_on_down(std::move(on_down)) {
    retry_now();
}

void Follower::look() {
    if (m_ssh && m_ssh->greeted() && Duration(now() - m_looked) > 5s) {
        m_looked = now();
        m_ssh->send({{"look", true}}, at_once);
    } else if (!m_refused && Duration(now() - m_attempted) > 1s) {
        retry_now();
    }
}

void Follower::retry_now() {
    if (!m_ssh) {
        m_timer.start(0ms, [this] { connect(); });
    }
}

void Follower::connect() {
    m_attempted = now();
    try {
        m_ssh.emplace(m_host, Mode::unattended);
    } catch (const Error& error) {
        return drop(error);
    }
    m_output.emplace(m_ssh->output(), [this] { read_output(); });
    m_errors.emplace(m_ssh->errors(), [this] {
        if (!m_ssh->read_errors()) {
            m_errors.reset();
        }
    });
    expect_within(30s);
}

void Follower::read_output() {
    try {
        const bool was_greeted = m_ssh->greeted();
        const bool open = m_ssh->read_output();
        if (m_ssh->greeted() && !was_greeted) {
            m_ssh->send({{"op", "follow"}}, at_once);
        }
        while (const std::optional<Json> frame = m_ssh->next()) {
            if (frame->contains("err")) {
                throw link_failure(m_host, from_hex(string_at(*frame, "err")));
            }
            m_on_frame(*frame);
            expect_within(3 * heartbeat);
        }
        if (!open) {
            m_output.reset();
            await_end(m_ssh->greeted() ? 0 : 50);
        }
    } catch (const Error& error) {
        drop(error);
    } catch (const std::exception&) {
        drop(link_failure(m_host, "it sent a frame of the wrong shape"));
    }
}

/// Its output closes a moment before its exit status can be had.
void Follower::await_end(int tries) {
    if (tries == 0 || m_ssh->ended()) {
        drop(m_ssh->failure());
    } else {
        m_timer.start(10ms, [this, tries] { await_end(tries - 1); });
    }
}

void Follower::drop(const Error& cause) {
    const bool lasted = m_ssh && m_ssh->greeted() && Duration(now() - m_attempted) > 2s;
    m_refused = std::string_view(cause.what()).contains("Permission denied (") ||
                std::string_view(cause.what()).contains("authentication failures");
    m_pause = std::clamp(lasted ? 0ms : m_pause * 2, m_refused ? longest_pause : shortest_pause,
                         m_refused ? longest_pause_if_refused : longest_pause);
    m_output.reset();
    m_errors.reset();
    m_ssh.reset();
    m_timer.start(m_pause, [this] { connect(); });
    m_on_down(cause);
}

void Follower::expect_within(Duration limit) {
    m_timer.start(limit, [this, limit] { drop(link_failure(m_host, "no answer in " + format_age(limit.count()))); });
}

} // namespace roost::remote
