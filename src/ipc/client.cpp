#include "roost/ipc/client.h"

#include <thread>

#include "roost/forge/forge.h"
#include "roost/ipc/subscription.h"
#include "roost/store/fields.h"
#include "roost/tmux/server.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"

namespace roost::ipc {
namespace {

constexpr Time start_limit = 20'000;
constexpr int max_attempts = 20;

void spawn_daemon() {
    const fs::path log = make_private_dir(run_dir()) / "daemon.log";
    spawn_detached({.argv = {platform::executable(), "serve"}, .environment = minimal_environment()}, log);
}

Fd connect_or_start() {
    if (Fd socket = connect_socket(run_dir())) {
        return socket;
    }
    // The daemon's own lock makes it the only one; this one spares racing commands the losers.
    const FileLock starting(make_private_dir(run_dir()) / "start.lock");
    const Time deadline = now() + start_limit;
    for (Time next_spawn = 0; now() < deadline; std::this_thread::sleep_for(500us)) {
        if (Fd socket = connect_socket(run_dir())) {
            return socket;
        }
        if (now() >= next_spawn) {
            spawn_daemon();
            next_spawn = now() + start_limit / 5;
        }
    }
    throw Error("the daemon did not start", formatted("See {}.", show_path(run_dir() / "daemon.log")));
}

Json encode(const Strings& exact) {
    std::string bytes;
    for (const std::string& item : exact) {
        bytes.append(item).push_back('\0');
    }
    return to_hex(bytes);
}

} // namespace

Json make_request(const std::string& op, Json arguments) {
    arguments["op"] = op;
    arguments["build"] = platform::executable_time();
    arguments["program"] = platform::executable();
    arguments["server"] = tmux::caller_socket();
    return arguments;
}

Connection open_stream(const std::string& op, Json arguments) {
    Connection connection(connect_or_start());
    connection.send(make_request(op, std::move(arguments)));
    return connection;
}

std::string call_for_text(const std::string& op, const Json& arguments, Duration timeout) {
    const bool repeatable = !std::ranges::contains(Strings{"launch", "adopt", "stop"}, op);
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
        Connection connection = open_stream(op, arguments);
        auto line = connection.receive(timeout);
        if (line && *line != ask_again) {
            return std::move(*line);
        }
        if (!line && !connection.unread() && !repeatable) {
            break;
        }
    }
    throw Error(formatted("the daemon ended before it finished the request ({})", op),
                "See where things stand with `roost ls`.");
}

Json call(const std::string& op, Json arguments, Duration timeout) {
    return parse_reply(call_for_text(op, arguments, timeout));
}

bool daemon_running() {
    return static_cast<bool>(connect_socket(run_dir()));
}

std::vector<store::AgentView> list_agents() {
    return call("list", {{"forge", forge::credentials()}}).at("agents");
}

std::vector<store::AgentView> list_live_agents() {
    return call("list", {{"live_only", true}}).at("agents");
}

store::AgentView get_agent(const std::string& id, bool fresh) {
    return call("get", {{"id", id}, {"fresh", fresh}});
}

void refresh() {
    call("refresh", {});
}

void reload(const Strings& ids) {
    call("reload", {{"ids", ids}});
}

void wake(const std::string& id) noexcept {
    try {
        if (Fd socket = connect_socket(run_dir())) {
            Connection(std::move(socket)).send(make_request("wake", {{"id", id}}));
        } else {
            spawn_daemon(); // it reads every log as it starts
        }
    } catch (const std::exception&) {
        // The event is in the log, and the next command brings the daemon to it.
    }
}

store::AgentView launch(const Launch& launch) {
    return call("launch", {{"id", launch.id},
                           {"argv", encode(launch.argv)},
                           {"environment", encode(to_entries(launch.environment))},
                           {"additions", encode(to_entries(launch.additions))},
                           {"conversation", launch.conversation},
                           {"resumed", launch.resumed},
                           {"prompted", launch.prompted}});
}

store::AgentView close(const std::string& id, const Close& how) {
    return call(
        "close",
        {{"id", id}, {"as", how.as}, {"only_if_idle", how.only_if_idle}, {"unless_watched", how.unless_watched}});
}

store::AgentView adopt_pane(const std::string& id, const std::string& pane) {
    return call("adopt", {{"id", id}, {"pane", pane}});
}

bool wait_until(const Strings& ids, const std::function<bool(const std::vector<store::AgentView>&)>& settled,
                Duration timeout) {
    const Time deadline = now() + timeout.count();
    Fleet fleet;
    for (;; std::this_thread::sleep_for(20ms)) {
        Connection stream = open_stream("subscribe", {{"ids", ids}});
        for (bool first = true;; first = false) {
            std::optional<std::string> line;
            try {
                // However short the limit, the present state counts.
                line = stream.receive(first ? Duration(60s)
                                            : (timeout == 0ms ? 0ms : std::max(1ms, Duration(deadline - now()))));
            } catch (const Error&) {
                return false;
            }
            if (!line || *line == ask_again) {
                break;
            }
            fleet.apply(parse_reply(*line));
            std::vector<store::AgentView> agents;
            for (const std::string& id : ids) {
                if (!fleet.agents.contains(id)) {
                    throw Error(formatted("{} was removed", id), "`roost trash` lists what can come back.");
                }
                agents.push_back(fleet.agents.at(id));
            }
            if (settled(agents)) {
                return true;
            }
            if (timeout != 0ms && now() >= deadline) {
                return false;
            }
        }
    }
}

} // namespace roost::ipc
