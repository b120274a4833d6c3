#include "roost/daemon/listener.h"

#include "roost/ipc/connection.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"

namespace roost::daemon {
namespace {

/// Bounds a request, and what may pile up for a client that has stopped reading.
constexpr std::size_t peer_limit = 16 << 20;

} // namespace

void Peer::reply(const Json& message) {
    reply_text(dump_json(message));
}

void Peer::fail(const Error& error) {
    reply(ipc::failure_reply(error));
}

void Peer::reply_text(std::string_view line) {
    m_awaits_reply = false;
    if (m_stream) {
        m_stream->write(std::string(line) + "\n");
    }
}

loop::Callback Peer::guard(loop::Callback step) {
    return [self = shared_from_this(), step = std::move(step)] {
        try {
            step();
        } catch (const Error& error) {
            self->fail(error);
        } catch (const std::exception& error) {
            self->fail(Error(formatted("the daemon could not serve the request: {}", error.what())));
        }
    };
}

Listener::Listener(Fd socket) : m_socket(std::move(socket)) {}

void Listener::handle(const std::string& op, Handler handler) {
    m_handlers[op] = std::move(handler);
}

void Listener::observe(const std::string& op, std::function<void(const Json&)> observer) {
    m_observers.emplace(op, std::move(observer));
}

void Listener::start() {
    if (m_socket) {
        m_watch.emplace(m_socket.get(), [this] { accept_peers(); });
    }
}

void Listener::stop() {
    m_watch.reset();
    m_socket.close();
}

std::size_t Listener::open_requests() const {
    return std::ranges::count_if(m_peers, [](const auto& peer) { return peer.second->m_awaits_reply; });
}

void Listener::accept_peers() {
    while (Fd socket = platform::accept_peer(m_socket.get())) {
        if (!platform::peer_is_same_user(socket.get())) {
            continue;
        }
        const auto peer = std::make_shared<Peer>();
        Peer* key = peer.get();
        m_peers[key] = peer;
        peer->m_stream.emplace(
            std::move(socket), peer_limit, [this, key](std::string_view line) { serve(line, m_peers.at(key)); },
            [this, key] {
                const PeerPtr gone = m_peers.extract(key).mapped();
                gone->m_stream.reset();
                if (gone->on_close) {
                    std::exchange(gone->on_close, {})();
                }
            });
    }
    if (errno == EMFILE || errno == ENFILE) {
        // The socket stays readable, so watching it now would spin.
        m_watch.reset();
        m_pause.start(100ms, [this] { start(); });
    }
}

void Listener::serve(std::string_view line, const PeerPtr& peer) {
    peer->guard([&] {
        const Json request = parse_json(line, "the request");
        if (m_gate && !m_gate(request)) {
            return peer->reply_text(ipc::ask_again);
        }
        const std::string op = string_at(request, "op");
        const auto handler = m_handlers.find(op);
        if (handler == m_handlers.end()) {
            throw Error(formatted("the running daemon does not know the request \"{}\"", op),
                        "Run `roost daemon stop`, then try again; agents keep running.");
        }
        peer->m_awaits_reply = true;
        handler->second(request, peer);
        for (auto [observer, end] = m_observers.equal_range(op); observer != end; ++observer) {
            loop::guarded([&, &notify = observer->second] { notify(request); });
        }
    })();
}

} // namespace roost::daemon
