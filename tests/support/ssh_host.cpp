#include "support/ssh_host.h"

#include <csignal>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roost/config/settings.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"
#include "support/leaks.h"

namespace roost::test {
namespace {

int free_port() {
    const Fd probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
        throw_errno("cannot find a free port");
    }
    return ntohs(address.sin_port);
}

std::size_t count_in(const fs::path& log, std::string_view text) {
    return std::ranges::count_if(split(read_file_if_present(log).value_or(""), '\n'),
                                 [&](const std::string& line) { return line.contains(text); });
}

} // namespace

SshHost::SshHost(const Sandbox& sandbox, const std::string& name, const std::string& login_shell)
    : root(make_private_dir(sandbox.root / name)), home(make_private_dir(root / "home")),
      environment(current_environment()), m_name(name), m_port(free_port()) {
    environment["HOME"] = home;
    environment["TMUX_TMPDIR"] = root;
    environment["SHELL"] = find_program(login_shell).value();
    environment.erase("TERM");
    environment.erase("TMUX");
    // The login shell's own profile may put another tmux or git first.
    write_file(home / ".profile", "PATH=" + shell_quote(environment["PATH"]) + "\n");
    fs::copy_file(sandbox.home / ".gitconfig", home / ".gitconfig");
    const std::string config = read_file(config::user_config_file());
    write_file(make_private_dir(home / ".config/roost") / "config.toml", config);
    sh("cd ..; for key in host client; do ssh-keygen -q -t ed25519 -N '' -f $key; done");
    write_configs(environment["SHELL"]);
    if (getuid() == 0) {
        fs::create_directories("/run/sshd"); // sshd run by root insists on it
    }
    start();
}

SshHost::~SshHost() {
    stop();
    try {
        stop_daemon_and_server(environment, home / ".local/state/roost/run",
                               root / formatted("tmux-{}/default", getuid()));
    } catch (const Error& error) {
        report_leak(error.what());
    }
}

void SshHost::write_configs(const std::string& login_shell) const {
    write_file(root / "session",
               formatted("cd {}\nexec env -i {} ${{TERM:+\"TERM=$TERM\"}} {} -c \"$SSH_ORIGINAL_COMMAND\"\n",
                         shell_quote(home.native()), shell_line(to_entries(environment)), login_shell));
    write_file(root / "sshd_config",
               formatted("ListenAddress 127.0.0.1:{1}\nHostKey {0}/host\nAuthorizedKeysFile {0}/client.pub\n"
                         "PidFile none\nStrictModes no\nUsePAM no\nPermitUserRC no\nPasswordAuthentication no\n"
                         "KbdInteractiveAuthentication no\nSetEnv HOME={0} ZDOTDIR={0}\n"
                         "ForceCommand /bin/sh {0}/session\n",
                         root.native(), m_port));
    write_file(root / "known_hosts", formatted("[127.0.0.1]:{} {}", m_port, read_file(root / "host.pub")));
    write_file(root / "ssh_config",
               formatted("Host *\nHostName 127.0.0.1\nPort {1}\nIdentityFile {0}/client\nIdentitiesOnly yes\n"
                         "UserKnownHostsFile {0}/known_hosts\nKexAlgorithms curve25519-sha256\n",
                         root.native(), m_port));
}

std::string SshHost::table() const {
    return formatted("[hosts.{0}]\nssh = [\"ssh\", \"-F\", \"{1}/ssh_config\", \"{0}\"]\n", m_name, root.native());
}

std::string SshHost::sh(const std::string& script) const {
    const Outcome outcome =
        run({.argv = {"bash", "-ec", script}, .dir = home, .environment = environment, .timeout = 120s});
    if (!outcome.ok()) {
        throw Error(formatted("on {}, `{}` failed: {}", m_name, script, outcome.reason()));
    }
    return outcome.out.substr(0, outcome.out.size() - (outcome.out.ends_with('\n') ? 1 : 0));
}

void SshHost::start() {
    const fs::path log = root / "sshd.log";
    const std::size_t starts = count_in(log, "Server listening");
    const auto sshd = find_program("sshd", "/usr/sbin:/usr/local/sbin:" + env("PATH"));
    if (!sshd) {
        throw Error("this test needs sshd: install openssh-server");
    }
    const Fd errors = open_file(log, O_WRONLY | O_CREAT | O_APPEND);
    m_sshd = spawn({.argv = {*sshd, "-D", "-e", "-f", root / "sshd_config"}}, {.err = errors.get()});
    wait_until("sshd to listen", [&] {
        return platform::process_info(m_sshd) ? count_in(log, "Server listening") > starts
                                              : throw Error("sshd did not start: " + read_file(log));
    });
}

void SshHost::stop() {
    if (m_sshd != 0) {
        kill(m_sshd, SIGSTOP); // so that no connection comes in between
        cut();
        kill(m_sshd, SIGKILL);
        waitpid(std::exchange(m_sshd, 0), nullptr, 0);
    }
}

void SshHost::cut() const {
    for (const pid_t pid : connections()) {
        kill(pid, SIGKILL);
    }
}

std::vector<pid_t> SshHost::connections() const {
    const auto processes = platform::all_processes();
    std::vector<pid_t> found{m_sshd};
    for (std::size_t parent = 0; m_sshd != 0 && parent < found.size(); ++parent) {
        for (const platform::ProcessInfo& process : processes) {
            if (process.parent == found[parent] && process.name.starts_with("sshd")) {
                found.push_back(process.pid);
            }
        }
    }
    return {found.begin() + 1, found.end()};
}

std::size_t SshHost::logins() const {
    return count_in(root / "sshd.log", "Accepted publickey");
}

} // namespace roost::test
