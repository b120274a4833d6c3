#include "roost/daemon/tracker.h"

#include "roost/util/paths.h"
#include "roost/util/platform.h"

namespace roost::daemon {
namespace {

const std::string& run_prefix() {
    static const std::string prefix = fingerprint(state_dir().native()).substr(8) + "-";
    return prefix;
}

} // namespace

bool process_runs(const store::Place& place) {
    const auto process = platform::process_info(place.pid);
    return process && process->started == place.pid_started;
}

std::string new_run_name() {
    return run_prefix() + random_hex(6);
}

bool is_our_run(std::string_view run) {
    return run.starts_with(run_prefix());
}

ServerTracker& Tracker::server(const fs::path& socket) {
    auto& server = m_servers[socket];
    if (!server) {
        server = std::make_unique<ServerTracker>(socket, m_roster, m_settings, [this](ServerTracker& listed) {
            for (const auto& observer : m_observers) {
                loop::guarded([&] { observer(listed); });
            }
        });
    }
    return *server;
}

void Tracker::sync_all(loop::Callback done, Duration patience) {
    struct Wait {
        loop::Callback done;
        std::size_t left = 0;
        loop::Timer timer;

        void finish() {
            if (const loop::Callback callback = std::exchange(done, {})) {
                timer.stop();
                callback();
            }
        }
    };
    std::set<fs::path> sockets;
    for (const auto& [id, agent] : m_roster.agents()) {
        if (store::is_live(agent.status.state)) {
            sockets.insert(agent.status.place.socket);
        }
    }
    const auto wait = std::make_shared<Wait>();
    wait->done = std::move(done);
    wait->left = sockets.size();
    wait->timer.start(sockets.empty() ? 0ms : patience, [wait] { wait->finish(); });
    for (const fs::path& socket : sockets) {
        server(socket).sync([wait] {
            if (--wait->left == 0) {
                wait->finish();
            }
        });
    }
}

void Tracker::on_listing(std::function<void(ServerTracker&)> observer) {
    m_observers.push_back(std::move(observer));
}

} // namespace roost::daemon
