#include "roost/tmux/link.h"

#include <algorithm>

#include "roost/tmux/control.h"
#include "roost/util/error.h"

namespace roost::tmux {
namespace {

using Stage = ControlClient::Stage;

constexpr Time pause_after_failure = 10'000;
constexpr Time pause_after_leaving = 500;
constexpr Duration split_watch_pace = 180ms; ///< with the round trip, no gap passes 200 ms

/// Why no control client should be held; empty if one should.
std::string objection(const Listing& listing, const std::string& mode, bool needed) {
    if (mode == "never") {
        return "control_mode is never";
    }
    if (listing.panes.empty()) {
        return "no server runs there";
    }
    if (!needed) {
        return "no agent is live there";
    }
    if (listing.manual_size) {
        return "window-size is manual, so tmux would crash making the hub session";
    }
    return mode == "always" ? "" : control_hazard(listing);
}

} // namespace

Link::Link(fs::path socket, std::string mode, loop::Callback on_change)
    : m_socket(std::move(socket)), m_mode(std::move(mode)), m_on_change(std::move(on_change)) {}

Link::~Link() = default;

void Link::request(const Line& line, OnReply on_reply) {
    enqueue(line, std::move(on_reply), false);
}

void Link::request_starting_server(const Line& line, OnReply on_reply) {
    enqueue(line, std::move(on_reply), true);
}

void Link::enqueue(const Line& line, OnReply on_reply, bool starts_server) {
    // Counted nonces would let a pane that once saw one guess the next.
    std::string nonce = fingerprint(m_nonce_prefix + std::to_string(++m_requests_made) + m_nonce_prefix);
    std::string text = frame_request(line, nonce);
    m_waiting.push_back({std::move(nonce), std::move(text), std::move(on_reply), starts_server});
    if (!m_flush.running()) {
        m_flush.start(0ms, [this] { flush(); });
    }
}

void Link::flush() {
    if (m_control && m_control->stage() == Stage::ended) {
        const std::string failure = m_control->failure();
        m_control.reset();
        m_control_retry = now() + (failure.empty() ? pause_after_leaving : pause_after_failure);
        m_reason = failure.empty() ? m_reason : failure;
        while (!m_batch && !m_sent.empty()) {
            answer_next({.error = "the connection to tmux was lost"});
        }
        m_on_change();
    }
    if (m_waiting.empty() || m_batch) {
        return;
    }
    if (m_control && m_control->stage() == Stage::ready) {
        for (Request& request : std::exchange(m_waiting, {})) {
            m_control->send(request.text, request.nonce);
            m_sent.push_back(std::move(request));
        }
    } else if (m_sent.empty()) {
        send_batch();
    }
}

void Link::send_batch() {
    m_sent = std::exchange(m_waiting, {});
    Strings nonces;
    std::string input;
    for (const Request& request : m_sent) {
        nonces.push_back(request.nonce);
        input += request.text;
    }
    const auto answer_all = [this, nonces](const Outcome& outcome) {
        for (const Reply& reply : batch_replies(outcome, nonces)) {
            answer_next(reply);
        }
        m_batch.reset();
        flush();
    };
    try {
        Command command = batch_command(m_socket, std::ranges::any_of(m_sent, &Request::starts_server));
        command.input = std::move(input);
        m_batch.emplace(command, answer_all);
    } catch (const Error& error) {
        answer_all({.status = 127, .err = error.what()});
    }
}

void Link::answer_next(const Reply& reply) {
    const OnReply on_reply = std::move(m_sent.front().on_reply);
    m_sent.pop_front();
    if (on_reply) {
        loop::guarded([&] { on_reply(reply); });
    }
}

void Link::observe(const Listing& listing, bool needed) {
    if (hazard_can_appear_silently(listing.version)) {
        watch_for_splits();
    }
    if (std::string reason = objection(listing, m_mode, needed); !reason.empty()) {
        m_reason = std::move(reason);
        release();
    } else if (!m_control && now() >= m_control_retry) {
        start_control();
    } else if (m_control && m_control->stage() == Stage::ready) {
        // A script that names no client may have moved ours.
        const std::vector<Client> people = listing.people();
        if (std::ranges::find(people, m_control->pid(), &Client::pid) != people.end()) {
            release();
        }
    }
}

void Link::release() {
    if (m_control) {
        m_control->leave();
    }
}

void Link::start_control() {
    const auto flush_soon = [this] { m_flush.start(0ms, [this] { flush(); }); };
    const auto on_reply = [this, flush_soon](const Reply& reply) {
        answer_next(reply);
        flush_soon();
    };
    try {
        m_control = std::make_unique<ControlClient>(m_socket, ControlClient::Events{flush_soon, m_on_change, on_reply});
        m_reason = m_mode == "always" ? "control_mode is always" : "no session there could crash this tmux";
    } catch (const Error& error) {
        m_reason = error.what();
        m_control_retry = now() + pause_after_failure;
    }
}

/// A detached split sends no notification, and asking for splits alone costs far less than a listing.
void Link::watch_for_splits() {
    m_split_watch.start(split_watch_pace, [this] {
        if (!m_control || m_mode != "auto") {
            return;
        }
        request(list_split_windows(), [this](const Reply& reply) {
            if (reply.output.empty()) {
                return watch_for_splits();
            }
            release();
            m_on_change();
        });
    });
}

std::string_view Link::carrier() const {
    return m_control && m_control->stage() == Stage::ready ? "control" : "batch";
}

bool Link::at_rest() const {
    return m_waiting.empty() && m_sent.empty() && !m_control;
}

bool Link::settled() const {
    return !m_control || m_control->stage() == Stage::ready;
}

} // namespace roost::tmux
