#include "roost/ipc/connection.h"

#include <array>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "roost/util/json.h"
#include "roost/util/platform.h"

namespace roost::ipc {
namespace {

constexpr const char* socket_name = "daemon.sock";

/// A new socket after `bind` or `connect`; no descriptor, and errno set, if that failed.
Fd socket_at(const fs::path& run_folder, int (*operation)(int, const sockaddr*, socklen_t)) {
    const Fd folder(open(run_folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    Fd fd = folder ? platform::open_socket() : Fd();
    sockaddr_un address{.sun_family = AF_UNIX};
    platform::short_path(folder, socket_name).copy(address.sun_path, sizeof address.sun_path - 1);
    if (fd && operation(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        fd.close();
    }
    return fd;
}

} // namespace

Fd connect_socket(const fs::path& run_folder) {
    Fd fd = socket_at(run_folder, connect);
    if (!fd && errno != ENOENT && errno != ECONNREFUSED && errno != EINTR) {
        throw_errno("cannot reach the daemon in " + run_folder.string());
    }
    return fd;
}

Fd listen_socket(const fs::path& run_folder) {
    unlink((run_folder / socket_name).c_str());
    Fd fd = socket_at(run_folder, bind);
    if (!fd || listen(fd.get(), SOMAXCONN) != 0) {
        throw_errno("cannot listen in " + run_folder.string());
    }
    return fd;
}

bool Connection::send(const Json& message) {
    try {
        write_all(m_socket.get(), dump_json(message) + "\n", "to the daemon");
        return true;
    } catch (const Error&) {
        m_unread = true;
        return false;
    }
}

std::optional<std::string> Connection::receive(Duration timeout) {
    const Time deadline = now() + timeout.count();
    std::size_t end = m_received.find('\n');
    while (end == std::string::npos) {
        pollfd readable{m_socket.get(), POLLIN, 0};
        const Time left = std::clamp<Time>(deadline - now(), 0, 3'600'000);
        if (poll(&readable, 1, timeout == 0ms ? -1 : static_cast<int>(left)) <= 0) {
            if (timeout != 0ms && now() >= deadline) {
                throw Error("the daemon did not answer in time", "See `roost daemon status`.", Exit::timed_out);
            }
            continue;
        }
        std::array<char, 65536> buffer;
        const ssize_t size = read(m_socket.get(), buffer.data(), buffer.size());
        if (size <= 0 || m_received.size() > max_message) {
            m_unread |= size < 0 && errno == ECONNRESET;
            return std::nullopt;
        }
        m_received.append(buffer.data(), size);
        end = m_received.find('\n', m_received.size() - size);
    }
    std::string line = std::exchange(m_received, m_received.substr(end + 1));
    line.resize(end);
    return line;
}

Json failure_reply(const Error& error) {
    return {{"failure", {{"message", error.what()}, {"hint", error.hint()}, {"code", static_cast<int>(error.code())}}}};
}

Json parse_reply(std::string_view line) {
    Json reply = parse_json(line, "the daemon's reply");
    if (const auto failure = reply.find("failure"); failure != reply.end()) {
        throw Error(string_at(*failure, "message"), string_at(*failure, "hint"),
                    static_cast<Exit>(failure->value("code", 1)));
    }
    return reply;
}

} // namespace roost::ipc
