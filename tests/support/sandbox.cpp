#include "support/sandbox.h"

#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"
#include "support/leaks.h"

namespace roost::test {
namespace {

std::string checked(const Command& command) {
    Outcome outcome = run(command);
    if (!outcome.ok()) {
        throw Error(formatted("{} failed with {}:\n{}{}", shell_line(command.argv).substr(0, 2000), outcome.status,
                              outcome.out, outcome.err));
    }
    if (outcome.out.ends_with('\n')) {
        outcome.out.pop_back();
    }
    return outcome.out;
}

Command command_of(Strings argv, const Strings& args) {
    append(argv, args);
    return {.argv = std::move(argv), .timeout = 120s};
}

/// We are a subreaper, so whatever a test started and left, daemons too, ends up as our child.
std::vector<platform::ProcessInfo> children() {
    for (int status = 0; waitpid(-1, &status, WNOHANG) > 0;) {
        if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGABRT)) {
            report_leak("a tmux server, a daemon or another background process crashed");
        }
    }
    auto processes = platform::all_processes();
    std::erase_if(processes, [](const auto& process) { return process.parent != getpid(); });
    return processes;
}

void end_children() {
    Strings left;
    try {
        wait_until(
            "every process to end",
            [] {
                const auto running = children();
                for (const auto& process : running) {
                    // A late event may have started the daemon again.
                    if (const Strings argv = platform::process_arguments(process.pid);
                        argv.size() == 2 && argv[1] == "serve") {
                        kill(process.pid, SIGTERM);
                    }
                }
                return running.empty();
            },
            15s);
    } catch (const Error&) {
        for (auto running = children(); !running.empty(); running = children()) {
            left.push_back(shell_line(platform::process_arguments(running[0].pid)));
            kill(running[0].pid, SIGKILL);
            waitpid(running[0].pid, nullptr, 0);
        }
        report_leak(join(left, "\n"));
    }
}

} // namespace

fs::path roost_binary() {
    return ROOST_BINARY;
}

fs::path source_dir() {
    return ROOST_SOURCE;
}

void wait_until(const std::string& what, const std::function<bool()>& condition, Duration timeout) {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    for (Duration pause = 2ms; !condition(); pause = std::min(pause * 2, Duration(50))) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw Error("timed out waiting for " + what);
        }
        std::this_thread::sleep_for(pause);
    }
}

void stop_daemon_and_server(const Environment& environment, const fs::path& run_folder, const fs::path& socket) {
    // A late event would start another daemon, and `kill-server` crashes on a control client that is half connected.
    std::optional<FileLock> no_daemon;
    wait_until("the daemon to stop", [&] {
        if (path_taken(run_folder / "daemon.sock")) {
            run({.argv = {roost_binary(), "daemon", "stop"}, .environment = environment, .timeout = 120s});
        }
        return !path_taken(run_folder) || (no_daemon = FileLock::try_lock(run_folder / "daemon.lock")).has_value();
    });
    if (path_taken(socket)) {
        run({.argv = {"tmux", "-N", "-S", socket, "kill-server"}, .environment = environment, .timeout = 120s});
    }
}

Sandbox::Sandbox()
    : m_carrier(env("ROOST_TEST_CARRIER") == "batch" ? "batch" : "control"), m_outer_environment(current_environment()),
      m_outer_dir(fs::current_path()) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::signal(SIGPIPE, SIG_IGN);
    std::string name = fs::temp_directory_path() / "roost-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw_errno("cannot make a sandbox");
    }
    root = fs::canonical(name);
    home = make_private_dir(root / "home");
    bin = make_private_dir(root / "bin");
    app = root / "app";
    fs::create_symlink(roost_binary(), bin / "roost");
    // The tmux and git under test are the caller's; nothing else on its PATH, such as a real agent, is in reach.
    for (const char* program : {"tmux", "git"}) {
        fs::create_symlink(find_program(program).value(), make_private_dir(root / "tools") / program);
    }
    Environment environment{
        {"HOME", home},
        {"PATH", join({bin, root / "tools", source_dir() / "tests/fixtures/bin", "/usr/bin", "/bin"}, ":")},
        {"TMPDIR", make_private_dir(root / "tmp")},
        {"TMUX_TMPDIR", root},
        {"SHELL", "/bin/sh"},
        {"LANG", "C.UTF-8"},
        {"TERM", "xterm-256color"},
        {"GIT_CONFIG_NOSYSTEM", "1"}};
    for (const char* kept : {"ASAN_OPTIONS", "UBSAN_OPTIONS"}) {
        if (!env(kept).empty()) {
            environment[kept] = env(kept);
        }
    }
    replace_environment(environment);
    fs::current_path(home);
    write_file(home / ".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
                                    "[protocol \"file\"]\nallow = always\n[advice]\ndetachedHead = false\n");
    // A login shell would otherwise take its PATH from /etc/profile.
    write_file(home / ".profile", "export PATH=" + shell_quote(env("PATH")) + "\n");
    configure("");
}

Sandbox::~Sandbox() {
    try {
        fs::current_path(m_outer_dir);
        stop_daemon_and_server(current_environment(), run_dir(), tmux_socket());
        end_children();
        const std::string log = read_file_if_present(run_dir() / "daemon.log").value_or("");
        if (log.contains("Sanitizer") || log.contains("runtime error")) {
            report_leak(log);
        }
        run({.argv = {"chmod", "-R", "u+rwX", root}});
        fs::remove_all(root);
    } catch (const std::exception& error) {
        report_leak(error.what());
    }
    replace_environment(m_outer_environment);
}

void Sandbox::configure(const std::string& toml) const {
    const auto unless_set = [&](const std::string& start, const std::string& text) {
        return ("\n" + toml).contains("\n" + start) ? "" : text;
    };
    write_file(make_private_dir(config_dir()) / "config.toml",
               unless_set("agent =", "agent = \"toy\"\n") +
                   unless_set("control_mode =", m_carrier == "batch" ? "control_mode = \"never\"\n" : "") + toml +
                   unless_set("[agents.toy]",
                              "\n[agents.toy]\ncommand = [\"toy\", \"new\", \"{conversation}\", \"{task}\"]\n"
                              "resume = [\"toy\", \"resume\", \"{conversation}\"]\n"));
}

void Sandbox::make_repository() const {
    sh(R"(git init -q --bare --template= origin; git init -q app; cd app; git remote add origin "$PWD/../origin"
          seq 20 >f; printf '.env\nnode_modules/\nscratch/\n.roost/\n' >.gitignore
          git add .; git commit -qm base; git push -qu origin main)",
       root);
    fs::current_path(app);
}

std::string Sandbox::sh(const std::string& script, const fs::path& dir) const {
    const std::string prelude =
        R"(c() { echo "$3" >>"$1/$2"; git -C "$1" add -- "$2"; git -C "$1" commit -qm "$3"; }; )";
    return checked({.argv = {"bash", "-ec", prelude + script}, .dir = dir, .timeout = 120s});
}

Outcome Sandbox::roost(const Strings& args, const std::string& input) const {
    Command command = command_of({roost_binary()}, args);
    command.input = input;
    return run(command);
}

std::string Sandbox::ok(const Strings& args) const {
    return checked(command_of({roost_binary()}, args));
}

std::string Sandbox::tmux(const Strings& args) const {
    return checked(command_of({"tmux", "-u", "-S", tmux_socket()}, args));
}

Json Sandbox::json(Strings args) const {
    args.emplace_back("--json");
    return parse_json(ok(args), "the output of " + args[0]);
}

Json Sandbox::wait_for(const std::string& id, const std::string& state) const {
    Json last;
    try {
        wait_until(id + " to be " + state, [&] { return (last = status(id))["state"] == state; });
    } catch (const Error& error) {
        throw Error(formatted("{}\nlast status: {}\ndaemon log: {}", error.what(), dump_json(last).substr(0, 3000),
                              read_file_if_present(run_dir() / "daemon.log").value_or("")));
    }
    return last;
}

Json Sandbox::start_idle(const std::string& name, const Strings& more_args) const {
    Strings args{"new", "--name", name, "task of " + name};
    append(args, more_args);
    return wait_for(ok(args), "idle");
}

fs::path Sandbox::tmux_socket() const {
    return make_private_dir(root / formatted("tmux-{}", getuid())) / "default";
}

void Sandbox::start_tmux() const {
    if (!run(command_of({"tmux", "-S", tmux_socket(), "has-session", "-t", "=home"}, {})).ok()) {
        tmux({"new-session", "-d", "-s", "home", "-x", "100", "-y", "30"});
    }
}

pid_t Sandbox::daemon_pid() const {
    return json({"daemon", "status"})["pid"];
}

void Sandbox::kill_daemon() const {
    const pid_t pid = daemon_pid();
    kill(pid, SIGKILL);
    wait_until("the daemon to die", [&] { return !platform::process_info(pid); });
}

Terminal::Terminal(const Sandbox& sandbox, const Strings& argv, int columns, int rows)
    : m_socket(sandbox.root / ("terminal-" + random_hex(4))) {
    const fs::path config = sandbox.root / "terminal.conf";
    write_file(config, "set -g status off\nset -g prefix None\nset -g remain-on-exit on\nset -s escape-time 0\n"
                       "set -g default-terminal tmux-256color\n");
    Strings args{"-f",  config, "new-session", "-d", "-x",       std::to_string(columns), "-y", std::to_string(rows),
                 "env", "-u",   "TMUX",        "-u", "TMUX_PANE"};
    append(args, argv);
    tmux(args);
}

Terminal::~Terminal() {
    run(command_of({"tmux", "-N", "-S", m_socket, "kill-server"}, {}));
}

std::string Terminal::tmux(const Strings& args) const {
    return checked(command_of({"tmux", "-u", "-S", m_socket}, args));
}

void Terminal::press(const Strings& keys) const {
    for (const std::string& key : keys) {
        tmux({"send-keys", key});
    }
}

void Terminal::type(const std::string& text) const {
    tmux({"send-keys", "-l", "--", text.ends_with(';') ? text.substr(0, text.size() - 1) + "\\;" : text});
}

void Terminal::paste(const std::string& text) const {
    checked({.argv = {"tmux", "-S", m_socket, "load-buffer", "-", ";", "paste-buffer", "-p", "-d"}, .input = text});
}

std::string Terminal::screen(bool with_colours) const {
    return tmux({"capture-pane", with_colours ? "-pe" : "-p"});
}

std::string Terminal::wait_for(const std::string& text) const {
    std::string shown;
    try {
        wait_until("the screen to show " + text, [&] { return (shown = screen()).contains(text); });
    } catch (const Error& error) {
        throw Error(formatted("{}; it shows:\n{}", error.what(), shown));
    }
    return shown;
}

} // namespace roost::test
