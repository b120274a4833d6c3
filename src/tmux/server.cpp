#include "roost/tmux/server.h"

#include <cstdio>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::tmux {

std::optional<Version> parse_version(std::string_view text) {
    Version version;
    const std::string digits(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
    if (std::sscanf(digits.c_str(), "%3d.%3d", &version.major, &version.minor) != 2) {
        return std::nullopt;
    }
    version.minor -= text.contains("next-") ? 1 : 0;
    return version;
}

Version require_tmux() {
    const std::string needed = formatted("roost needs tmux {}.{} or later", oldest_version.major, oldest_version.minor);
    if (!find_program("tmux")) {
        throw Error(needed + ", and there is no tmux on PATH", "Install it, for example with `sudo apt install tmux`.");
    }
    const std::string reported(trim(run({.argv = {"tmux", "-V"}, .timeout = 10s}).out));
    const auto version = parse_version(reported);
    if (!version || *version < oldest_version) {
        throw Error(formatted("{}, but `tmux -V` says \"{}\"", needed, reported), "Upgrade tmux.");
    }
    return *version;
}

fs::path caller_socket() {
    // $TMUX is SOCKET,PID,SESSION, and the socket's path may hold commas itself.
    std::string inside = env("TMUX");
    for (int field = 0; field < 2; ++field) {
        inside.resize(std::min(inside.rfind(','), inside.size()));
    }
    if (!inside.empty()) {
        return fs::absolute(inside);
    }
    std::error_code error;
    const fs::path chosen = fs::canonical(env("TMUX_TMPDIR"), error);
    return (error ? fs::canonical("/tmp") : chosen) / formatted("tmux-{}", getuid()) / "default";
}

Command batch_command(const fs::path& socket, bool start_server) {
    Command command{.argv = {"tmux", "-u", "-S", socket}, .timeout = 20s};
    if (start_server) {
        make_private_dir(socket.parent_path());
        command.dir = home_dir();
    }
    append(command.argv, start_server ? Strings{"start-server", ";"} : Strings{"-N"});
    append(command.argv, {"source-file", "-"});
    return command;
}

std::vector<Reply> batch_replies(const Outcome& outcome, const Strings& nonces) {
    const auto says = [&](std::string_view text) { return outcome.err.contains(text); };
    const bool gone = says("no server running") || says("server exited") || says("lost server") ||
                      (says("error connecting to") && says("No such file"));
    std::string_view output = outcome.out;
    std::vector<Reply> replies;
    for (const std::string& nonce : nonces) {
        Reply reply = take_reply(output, nonce).value_or(Reply{.server_gone = gone});
        // tmux does not say which line an error belongs to.
        reply.error = reply.ok ? "" : outcome.reason();
        replies.push_back(std::move(reply));
    }
    return replies;
}

Reply ask(const fs::path& socket, const Line& line) {
    const std::string nonce = random_hex(8);
    Command command = batch_command(socket);
    command.input = frame_request(line, nonce);
    return batch_replies(run(command), {nonce}).front();
}

std::string tell(const fs::path& socket, const Line& line) {
    Reply reply = ask(socket, line);
    if (!reply.ok) {
        throw Error("tmux: " + reply.error);
    }
    if (reply.output.ends_with('\n')) {
        reply.output.pop_back();
    }
    return reply.output;
}

} // namespace roost::tmux
