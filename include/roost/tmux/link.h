#pragma once

#include <deque>
#include <memory>

#include "roost/tmux/listing.h"
#include "roost/util/loop.h"

namespace roost::tmux {

class ControlClient;

/// The daemon's way to one tmux server. It carries requests over a control client where that is safe, and otherwise as
/// batches; callers see no difference. Requests run, and are answered, in the order they were made.
class Link {
public:
    using OnReply = std::function<void(const Reply&)>;

    /// `on_change` hints that sessions or clients have changed. `mode` is the `control_mode` key.
    Link(fs::path socket, std::string mode, loop::Callback on_change);
    ~Link();

    /// The callback always comes, and never from inside this call.
    void request(const Line& line, OnReply on_reply = {});

    /// The same, starting the server first if none runs.
    void request_starting_server(const Line& line, OnReply on_reply);

    /// Chooses the carrier from a fresh listing. With `needed` false no control client is held.
    void observe(const Listing& listing, bool needed);

    /// Gives up the control client, if there is one.
    void release();
    void set_mode(std::string mode) { m_mode = std::move(mode); }

    const fs::path& socket() const { return m_socket; }
    std::string_view carrier() const;
    const std::string& reason() const { return m_reason; }

    /// No request is open and no control client is left.
    bool at_rest() const;

    /// The carrier is not changing.
    bool settled() const;

private:
    struct Request {
        std::string nonce;
        std::string text;
        OnReply on_reply;
        bool starts_server = false;
    };

    fs::path m_socket;
    std::string m_mode;
    loop::Callback m_on_change;
    std::string m_reason = "not listed yet";
    std::string m_nonce_prefix = random_hex(8);
    std::uint64_t m_requests_made = 0;

    std::deque<Request> m_waiting;
    std::deque<Request> m_sent;
    loop::Timer m_flush;
    loop::Timer m_split_watch;
    std::optional<loop::AsyncRun> m_batch;
    std::unique_ptr<ControlClient> m_control;
    Time m_control_retry = 0;

    void enqueue(const Line& line, OnReply on_reply, bool starts_server);
    void flush();
    void send_batch();
    void answer_next(const Reply& reply);
    void start_control();
    void watch_for_splits();
};

} // namespace roost::tmux
