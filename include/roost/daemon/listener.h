#pragma once

#include <map>
#include <memory>

#include "roost/util/error.h"
#include "roost/util/json.h"
#include "roost/util/loop.h"

namespace roost::daemon {

/// One connection. Keep the pointer to reply later; once the other end has gone, replies are dropped.
class Peer : public std::enable_shared_from_this<Peer> {
public:
    void reply(const Json& message = Json::object());
    void fail(const Error& error);

    /// A reply that is already JSON text on one line.
    void reply_text(std::string_view line);

    /// Wraps a later step of a handler, so that an exception in it becomes the failure reply too.
    loop::Callback guard(loop::Callback step);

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

    /// Hears of each request for an op that another service handles, such as `list`.
    void observe(const std::string& op, std::function<void(const Json& request)> observer);

    /// Sees every request first. If it returns false, the client is told to ask again.
    void intercept(std::function<bool(const Json& request)> gate) { m_gate = std::move(gate); }

    /// Requests queue in the socket until this is called.
    void start();

    /// Closes the socket, so that new clients start another daemon.
    void stop();

    std::size_t connections() const { return m_peers.size(); }
    std::size_t open_requests() const;

private:
    Fd m_socket;
    std::optional<loop::FdWatch> m_watch;
    loop::Timer m_pause;
    std::map<std::string, Handler> m_handlers;
    std::multimap<std::string, std::function<void(const Json&)>> m_observers;
    std::function<bool(const Json&)> m_gate;
    std::map<Peer*, PeerPtr> m_peers;

    void accept_peers();
    void serve(std::string_view line, const PeerPtr& peer);
};

} // namespace roost::daemon
