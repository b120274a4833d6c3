#include "roost/fleet/remote.h"

#include <unistd.h>

#include "roost/ipc/client.h"
#include "roost/remote/call.h"
#include "roost/remote/wire.h"
#include "roost/tmux/server.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/platform.h"
#include "roost/util/unicode.h"

namespace roost::fleet {
namespace {

constexpr std::size_t max_collected = 64 << 20;

/// Goes to the session's window for this agent, making it if there is none.
void open_window(const std::string& session, const std::string& id) {
    Strings command{"new-window", "-S", "-t", session + ":", "-n", tmux::literal(id)};
    for (const char* name : {"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "SSH_AUTH_SOCK"}) {
        if (!env(name).empty()) {
            append(command, {"-e", formatted("{}={}", name, env(name))});
        }
    }
    append(command, {platform::executable(), "remote-window", id});
    tmux::tell(tmux::caller_socket(), {command});
}

} // namespace

std::optional<RemoteId> split_remote_id(const std::string& id) {
    const std::size_t colon = id.find(':');
    if (colon == std::string::npos) {
        return std::nullopt;
    }
    return RemoteId{id.substr(0, colon), id.substr(colon + 1)};
}

bool only_reads(const std::string& verb) {
    return std::ranges::contains(Strings{"ls", "status", "logs", "events", "wait", "result", "diff", "checkpoints",
                                         "conflicts", "statusline", "doctor", "completion", "help", "--help",
                                         "--version"},
                                 verb);
}

Outcome run_there(const std::string& host, const Strings& words, const std::string& input, remote::Mode mode) {
    Outcome outcome;
    Console silent;
    const auto collect = [&](int fd, std::string_view bytes) {
        if ((fd == 1 ? outcome.out : outcome.err).append(bytes).size() > max_collected) {
            throw Error(formatted("{} answered with more than {}", host, format_size(max_collected)));
        }
        return true;
    };
    const remote::Call call{
        .words = words, .input = input, .folder = remote::folder_below_home(), .lasting = !only_reads(words.at(0))};
    outcome.status = call_host(remote::find_host(config::load_settings(), host), call, {mode, silent, collect}).status;
    return outcome;
}

int run_in_terminal(const remote::Host& host, const Strings& words) {
    const Json request{{"protocol", remote::protocol},
                       {"call", remote::Call{.words = words, .folder = remote::folder_below_home()}}};
    Command command = ssh_command(host, remote::Mode::terminal, {"remote-terminal", to_hex(dump_json(request))});
    command.streams = Command::Streams::terminal;
    return run(command).status;
}

void note_reached(const remote::Host& host) noexcept {
    try {
        ipc::call("reached", {{"host", host.name}}, 2s);
    } catch (const std::exception&) {
        // The verb has done its work; the next `ls` brings the daemon to the host.
    }
}

void act_there(const std::string& verb, const std::string& id) {
    const RemoteId agent = split_remote_id(id).value();
    if (const Outcome outcome = run_there(agent.host, {verb, agent.id}); !outcome.ok()) {
        throw Error(formatted("on {}, {}", agent.host, one_line(outcome.reason(), 400)));
    }
}

void attach_there(const std::string& id, const std::string& session) {
    const RemoteId agent = split_remote_id(id).value();
    const remote::Host host = remote::find_host(config::load_settings(), agent.host);
    if (!session.empty()) {
        open_window(session, id);
    } else if (isatty(0) == 0) {
        throw Error(formatted("cannot show {}: there is no terminal, and no tmux to open a window in", id),
                    formatted("Run `roost attach {}` at a terminal.", id));
    } else if (run_in_terminal(host, {"attach", agent.id}) != 0) {
        throw Error(formatted("cannot show {}", id), formatted("See `roost status {}`.", id));
    }
}

std::string remote_agent_in(const std::string& pane) {
    const tmux::Line show{{"display-message", "-p", "-t", pane, "#{pane_start_command}"}};
    const Strings words = split(trim(replace_all(tmux::tell(tmux::caller_socket(), show), "\"", "")), ' ');
    return words.size() > 2 && words[words.size() - 2] == "remote-window" ? words.back() : "";
}

std::vector<HostCheck> check_hosts(const config::Settings& settings) {
    const std::vector<remote::Host> hosts = remote::configured_hosts(settings);
    std::vector<HostCheck> checks(hosts.size());
    const auto check = [&](std::size_t index) {
        try {
            checks[index] = {hosts[index].name, true, greet_host(hosts[index])};
        } catch (const Error& error) {
            checks[index] = {hosts[index].name, false, error.what(), error.hint()};
        }
    };
    parallel_for(hosts.size(), check, hosts.size());
    return checks;
}

} // namespace roost::fleet
