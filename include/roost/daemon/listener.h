#pragma once

#include <map>
#include <memory>

#include "roost/util/error.h"
#include "roost/util/json.h"
#include "roost/util/loop.h"

namespace roost::daemon {

/// One connection. Keep the pointer to reply later; once the other end has gone, replies are dropped.
class Peer {
public:
    void reply(const Json& message = Json::object());
    void fail(const Error& error);

    /// A reply that is already JSON text on one line.
    void reply_text(std::string_view line);

    bool connected() const { return m_stream.has_value(); }

    /// Called once, when the other end goes.
    loop::Callback on_close;

private:
    friend class Listener;

    std::optional<loop::LineStream> m_stream;
    bool m_awaits_reply = false;
};

using PeerPtr = std::shared_ptr<Peer>;

/// Serves the socket: each request goes to the handler of its op.
class Listener {
public:
    /// A handler replies, now or later, or throws; an exception becomes the failure reply.
    using Handler = std::function<void(const Json& request, const PeerPtr& peer)>;

    explicit Listener(Fd socket);

    void handle(const std::string& op, Handler handler);

    /// Sees every request first. If it returns false the request is dropped.
    void intercept(std::function<bool(const Json& request)> gate) { m_gate = std::move(gate); }

    /// Requests queue in the socket until this is called.
    void start();

    std::size_t connections() const { return m_peers.size(); }
    std::size_t open_requests() const;

private:
    Fd m_socket;
    std::optional<loop::FdWatch> m_watch;
    loop::Timer m_pause;
    std::map<std::string, Handler> m_handlers;
    std::function<bool(const Json&)> m_gate;
    std::map<Peer*, PeerPtr> m_peers;

    void accept_peers();
    void serve(std::string_view line, const PeerPtr& peer);
};

} // namespace roost::daemon
