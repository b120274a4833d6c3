#include "roost/remote/host.h"

#include <sys/un.h>

#include "roost/remote/wire.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"
#include "roost/util/version.h"

namespace roost::remote {
namespace {

constexpr int ssh_failed = 255;

/// Empty if the path would not fit a socket address with the suffix that ssh adds while it binds.
std::string shared_socket(const Host& host) {
    constexpr std::size_t suffix = 17;
    const std::string path = make_private_dir(run_dir()) / ("ssh-" + fingerprint(shell_line(host.ssh)));
    return path.size() + suffix < sizeof(sockaddr_un::sun_path) ? replace_all(path, "%", "%%") : "";
}

/// ssh keeps the first value that it reads, so an option that the `ssh` key sets is left out here.
Strings ssh_options(const Host& host, Mode mode) {
    const std::string given = to_lower(join(host.ssh, " "));
    Strings options{mode == Mode::terminal ? "-t" : "-T"};
    const auto set = [&](const std::string& name, const std::string& value) {
        if (!given.contains(to_lower(name))) {
            options.push_back(formatted("-o{}={}", name, value));
        }
    };
    set("RemoteCommand", "none");
    set("ClearAllForwardings", "yes");
    set("ConnectTimeout", "10");
    set("ServerAliveInterval", "5");
    if (mode == Mode::unattended) {
        options.emplace_back("-oBatchMode=yes");
    }
    const std::string socket = shared_socket(host);
    if (!socket.empty() && !given.contains("controlpath") && !std::ranges::contains(host.ssh, "-S")) {
        append(options, {"-S", socket});
        set("ControlMaster", "auto");
        set("ControlPersist", "60");
    }
    return options;
}

/// The last lines, since a login shell's chatter comes before the cause.
std::string last_words(std::string_view errors) {
    Strings lines = split(trim(printable(errors)), '\n');
    lines.erase(lines.begin(), lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), 2));
    return one_line(join(lines, " "), 400);
}

Error cannot_talk(const Host& host, const std::string& theirs) {
    return Error(formatted("{} on {} cannot talk to roost {} here", theirs, host.name, version()),
                 "Install the same release on both machines.");
}

} // namespace

std::vector<Host> configured_hosts(const config::Settings& settings) {
    auto tables = settings.hosts;
    if (!settings.host.empty() && !settings.host.starts_with('-')) {
        tables.try_emplace(settings.host);
    }
    tables.erase(std::string(this_machine));
    std::vector<Host> hosts;
    for (const auto& [name, table] : tables) {
        hosts.push_back({name, table.ssh.empty() ? Strings{"ssh", name} : table.ssh, table.roost});
    }
    return hosts;
}

Host find_host(const config::Settings& settings, const std::string& name) {
    Strings names;
    for (const Host& host : configured_hosts(settings)) {
        if (host.name == name) {
            return host;
        }
        names.push_back(host.name);
    }
    const std::string shown = one_line(name, 80);
    const std::string suggestion = did_you_mean(name, names);
    throw Error(formatted("there is no host called \"{}\"", shown),
                !suggestion.empty()
                    ? suggestion
                    : formatted("Add the line [hosts.{}] to {}.", shown, show_path(config::user_config_file())));
}

Command ssh_command(const Host& host, Mode mode, const Strings& words) {
    Command command{.argv = host.ssh, .own_session = mode == Mode::unattended};
    command.argv[0] = expand_home(command.argv[0]);
    if (fs::path(host.ssh[0]).filename() == "ssh") {
        const Strings options = ssh_options(host, mode);
        command.argv.insert(command.argv.begin() + 1, options.begin(), options.end());
    }
    const std::size_t home = host.roost.starts_with("~/") ? 2 : 0;
    command.argv.push_back(host.roost.substr(0, home) + shell_quote(host.roost.substr(home)) + " " + join(words, " "));
    return command;
}

std::string check_greeting(const Host& host, const Json& greeting) {
    std::string theirs = "roost " + one_line(string_at(greeting, "version"), 40);
    if (greeting.value("protocol", Json()) != protocol) {
        throw cannot_talk(host, theirs);
    }
    return theirs;
}

Error explain_failure(const Host& host, int status, std::string_view errors) {
    const std::string said = last_words(errors);
    if (status == ssh_failed) {
        return Error(formatted("cannot reach {}: {}", host.name, said.empty() ? "the connection closed" : said),
                     formatted("Check that `{}` logs in.", shell_line(host.ssh)));
    }
    if (status == 126 || status == 127 || to_lower(said).contains("command not found")) {
        return Error(
            formatted("roost is not installed on {}, or not on the PATH that ssh gets there: {}", host.name, said),
            formatted("Install it, or give its path as `roost = \"...\"` under [hosts.{}].", host.name));
    }
    if (status == static_cast<int>(Exit::usage)) {
        return cannot_talk(host, "the version of roost");
    }
    return link_failure(host, formatted("`{}` ended with status {} and no greeting{}", host.roost, status,
                                        said.empty() ? "" : ": " + said));
}

Error link_failure(const Host& host, const std::string& cause) {
    return Error(formatted("cannot talk to roost on {}: {}", host.name, one_line(cause, 500)),
                 formatted("`{} {} --version` should print the version of roost, {}, and end.", shell_line(host.ssh),
                           shell_quote(host.roost), version()));
}

} // namespace roost::remote
