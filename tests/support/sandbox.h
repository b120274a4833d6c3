#pragma once

#include <functional>

#include "roost/util/json.h"
#include "roost/util/process.h"

namespace roost::test {

fs::path roost_binary();
fs::path source_dir();

/// Polls until `condition` holds; throws, naming `what`, if it does not in time.
void wait_until(const std::string& what, const std::function<bool()>& condition, Duration timeout = 30s);

void stop_daemon_and_server(const Environment& environment, const fs::path& run_folder, const fs::path& socket);

/// A scratch HOME and a private tmux server. While it lives it is also this process's environment and working
/// directory, so library code and child processes both see it. At the end it stops the daemon and the server, and
/// fails the test if any process is left.
///
/// `roost` and the fixtures in `tests/fixtures/bin` are on its PATH. Its default agent is `toy`: see that script.
class Sandbox {
public:
    Sandbox();
    ~Sandbox();
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;

    fs::path root; ///< holds the rest
    fs::path home;
    fs::path bin; ///< first on PATH, for stand-in programs
    fs::path app; ///< the repository of `make_repository`

    /// The carrier that this run of a `[carrier]` test is for: `control` or `batch`.
    const std::string& carrier() const { return m_carrier; }

    /// Writes the user's config: `toml`, with the toy agent and the carrier unless it sets those itself.
    void configure(const std::string& toml) const;

    /// Makes `app`, a clone of `root/origin` with one pushed commit on main, and enters it. It holds the file `f`
    /// (the numbers 1 to 20) and ignores `.env`, `node_modules/`, `scratch/` and `.roost/`.
    void make_repository() const;

    /// Runs a bash script under `set -e`, and returns its stdout less the last newline. Throws if it fails.
    /// It can call `c DIR FILE LINE`, which appends the line and commits.
    std::string sh(const std::string& script, const fs::path& dir = {}) const;

    Outcome roost(const Strings& args, const std::string& input = {}) const;

    /// Stdout less the last newline. Throws if the command fails.
    std::string ok(const Strings& args) const;
    std::string tmux(const Strings& args) const;

    /// Runs the verb with `--json`.
    Json json(Strings args) const;
    Json status(const std::string& id) const { return json({"status", id}); }

    /// Waits for the state, and returns the status.
    Json wait_for(const std::string& id, const std::string& state) const;

    /// Starts the toy agent under this name and waits until it is idle. Returns its status.
    Json start_idle(const std::string& name, const Strings& more_args = {}) const;

    /// Starts the private tmux server with a session called `home`, unless it runs.
    void start_tmux() const;
    fs::path tmux_socket() const;

    pid_t daemon_pid() const;

    /// `kill -9`, then waits until it is gone.
    void kill_daemon() const;

private:
    std::string m_carrier;
    Environment m_outer_environment;
    fs::path m_outer_dir;
};

/// A real terminal: the pane of a second tmux server, which runs `argv` as a person outside tmux would.
class Terminal {
public:
    Terminal(const Sandbox& sandbox, const Strings& argv, int columns = 100, int rows = 30);
    ~Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    /// Key names as for `tmux send-keys`.
    void press(const Strings& keys) const;
    void type(const std::string& text) const;
    void paste(const std::string& text) const;

    std::string screen(bool with_colours = false) const;

    /// Waits until the screen shows `text`, and returns the screen.
    std::string wait_for(const std::string& text) const;

    /// Any command on the terminal's own server, such as `resize-window`.
    std::string tmux(const Strings& args) const;

private:
    fs::path m_socket;
};

} // namespace roost::test
