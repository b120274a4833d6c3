#include "roost/daemon/daemon.h"

#include <csignal>
#include <thread>
#include <unistd.h>

#include "roost/daemon/service.h"
#include "roost/ipc/client.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"

namespace roost::daemon {
namespace {

constexpr int idle_seconds = 5;
constexpr Time leaving_limit = 2000;
constexpr std::uintmax_t log_limit = 1 << 20;

fs::path lock_file() {
    return run_dir() / "daemon.lock";
}

/// Waits out a daemon that is leaving. Nothing if one is serving.
std::optional<FileLock> become_the_daemon() {
    for (const Time deadline = now() + 10'000; now() < deadline; std::this_thread::sleep_for(2ms)) {
        if (auto lock = FileLock::try_lock(lock_file())) {
            return lock;
        }
        if (ipc::daemon_running()) {
            break;
        }
    }
    return std::nullopt;
}

/// Files that killed processes left, and a log that has grown long.
void tidy_run_dir() {
    std::error_code error;
    for (const fs::path& file : list_dir(run_dir() / "scratch")) {
        if (fs::is_fifo(file, error) || fs::last_write_time(file, error) < fs::file_time_type::clock::now() - 24h) {
            fs::remove_all(file, error);
        }
    }
    if (fs::file_size(run_dir() / "daemon.log", error) > log_limit) {
        fs::resize_file(run_dir() / "daemon.log", 0, error);
    }
}

class Daemon {
public:
    Daemon() : m_listener(ipc::listen_socket(run_dir())) {
        m_listener.intercept([this](const Json& request) { return admit(request); });
        m_listener.handle("stop", [this](const Json& /*request*/, const PeerPtr& peer) {
            peer->reply({{"pid", getpid()}});
            leave();
        });
        for (const ServiceFactory make : RegisteredService::rows()) {
            m_services.push_back(make(m_context));
        }
        m_roster.load();
        // Nobody is answered before the records have been checked against tmux.
        m_tracker.sync_all([this] { m_listener.start(); });
        watch_for_idleness();
    }

    /// The newer binary to become, if that is why it left.
    const fs::path& successor() const { return m_successor; }

private:
    SettingsCache m_settings;
    Roster m_roster{m_settings};
    Tracker m_tracker{m_roster, m_settings};
    Listener m_listener;
    Jobs m_jobs;
    Context m_context{m_settings, m_roster, m_tracker, m_listener, m_jobs};
    std::vector<std::unique_ptr<Service>> m_services;
    loop::SignalWatch m_terminate{SIGTERM, [this] { leave(); }};
    loop::SignalWatch m_interrupt{SIGINT, [this] { leave(); }};
    loop::Timer m_timer;
    int m_idle_for = 0;
    Time m_left_at = 0;
    std::int64_t m_build = platform::executable_time();
    fs::path m_successor;

    bool admit(const Json& request) {
        m_idle_for = 0;
        const bool outdated = request.value("build", std::int64_t{0}) > m_build && string_at(request, "op") != "stop" &&
                              fs::path(string_at(request, "program")).filename() == platform::executable().filename();
        if (m_left_at == 0 && outdated && m_listener.open_requests() == 0 && !m_jobs.busy()) {
            m_successor = string_at(request, "program");
            leave();
        }
        return m_left_at == 0;
    }

    bool has_work() {
        const auto live = [](const auto& entry) { return store::is_live(entry.second.status.state); };
        return m_listener.connections() > 0 || m_jobs.busy() || std::ranges::any_of(m_roster.agents(), live) ||
               std::ranges::any_of(m_services, &Service::busy);
    }

    void watch_for_idleness() {
        m_timer.start(1s, [this] {
            m_idle_for = has_work() ? 0 : m_idle_for + 1;
            // Without its lock file, as when the state folder was deleted, a second daemon could start.
            m_idle_for >= idle_seconds || !path_taken(lock_file()) ? leave() : watch_for_idleness();
        });
    }

    void leave() {
        if (m_left_at == 0) {
            m_left_at = now();
            m_listener.stop();
            m_timer.start(0ms, [this] { stop_when_at_rest(); });
        }
    }

    void stop_when_at_rest() {
        bool at_rest = !m_jobs.busy();
        for (const auto& [socket, server] : m_tracker.servers()) {
            server->release();
            at_rest = at_rest && server->link().at_rest();
        }
        if (at_rest || now() > m_left_at + leaving_limit) {
            m_roster.save_pending();
            loop::stop();
        } else {
            m_timer.start(2ms, [this] { stop_when_at_rest(); });
        }
    }
};

} // namespace

void serve() {
    fs::path successor;
    {
        fs::permissions(make_private_dir(run_dir()), fs::perms::owner_all);
        const std::optional<FileLock> lock = become_the_daemon();
        if (!lock) {
            return;
        }
        tidy_run_dir();
        Daemon daemon;
        loop::run();
        successor = daemon.successor();
    }
    if (!successor.empty()) {
        spawn_detached({.argv = {successor, "serve"}}, run_dir() / "daemon.log");
    }
}

bool stop() {
    if (!ipc::daemon_running()) {
        return false;
    }
    const pid_t pid = ipc::call("stop", {}).at("pid");
    for (const Time deadline = now() + 30'000; platform::process_info(pid); std::this_thread::sleep_for(2ms)) {
        if (now() > deadline) {
            throw Error("the daemon did not stop",
                        "End it with `kill -9 " + std::to_string(pid) + "`; agents keep running.");
        }
    }
    return true;
}

} // namespace roost::daemon
