#pragma once

#include "support/sandbox.h"

namespace roost::test {

/// Another machine: a real sshd on loopback with throwaway keys, whose sessions get a home and a tmux server of their
/// own. Its roost has the toy agent. Put `table()` in the sandbox's config, and destroy this before the sandbox.
class SshHost {
public:
    SshHost(const Sandbox& sandbox, const std::string& name, const std::string& login_shell = "sh");
    ~SshHost();
    SshHost(const SshHost&) = delete;
    SshHost& operator=(const SshHost&) = delete;

    fs::path root;
    fs::path home;

    /// What its sessions run in, for running a program there without ssh.
    Environment environment;

    /// Its `[hosts.NAME]` table.
    std::string table() const;

    /// Runs a bash script in its home under `set -e`, without ssh. Returns stdout less the last newline, or throws.
    std::string sh(const std::string& script) const;

    /// Starts sshd, always on the same port. The constructor does.
    void start();

    /// Stops listening, and cuts every connection.
    void stop();

    /// Kills sshd's process for each connection, and leaves what those started to notice by itself.
    void cut() const;

    /// The same processes, for a test that stops them as a dead network would.
    std::vector<pid_t> connections() const;

    /// How many logins there have been.
    std::size_t logins() const;

private:
    std::string m_name;
    int m_port = 0;
    pid_t m_sshd = 0;

    void write_configs(const std::string& login_shell) const;
};

} // namespace roost::test
