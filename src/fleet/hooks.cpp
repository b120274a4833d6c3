#include "roost/fleet/hooks.h"

#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <thread>

#include "roost/agents/launch.h"
#include "roost/config/hooks.h"
#include "roost/config/snapshot.h"
#include "roost/fleet/records.h"
#include "roost/store/session_log.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/lines.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"
#include "roost/util/process.h"

namespace roost::fleet {
namespace {

using store::HookCall;

/// How long a background hook has before the next one starts beside it.
constexpr Duration head_start = 2s;

/// Its exit status; nothing if it still runs after `limit`. Zero is no limit.
std::optional<int> await_exit(pid_t pid, Duration limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    int status = 0;
    for (Duration pause = 1ms; waitpid(pid, &status, WNOHANG) == 0; pause = std::min(pause + 1ms, 50ms)) {
        if (limit > 0ms && std::chrono::steady_clock::now() >= deadline) {
            return std::nullopt;
        }
        std::this_thread::sleep_for(pause);
    }
    return exit_status(status);
}

bool is_executable(const fs::path& hook) {
    return find_program(hook).has_value();
}

std::string skipped(const fs::path& hook) {
    return formatted("skipping the hook {}: it is not executable. Run `chmod +x` on it", show_path(hook));
}

/// The system's own words for these faults name the wrong file, or none.
std::string why_it_cannot_start(const fs::path& hook) {
    const std::string start = read_bytes(hook, 0, 256);
    const std::string line = start.substr(0, start.find('\n'));
    if (line.starts_with("\ufeff")) {
        return "it starts with a byte order mark. Save it without one";
    }
    if (!line.starts_with("#!")) {
        return "its first line does not name an interpreter, such as #!/bin/sh";
    }
    return line.ends_with('\r') ? "it has CRLF line endings. Save it with LF"
                                : formatted("its interpreter, {}, cannot be run", trim(line.substr(2)));
}

/// A hook that stood in the tree when its agent ends would keep that tree from being removed.
fs::path hook_directory(const std::string& event, const store::Record& record) {
    const bool ends = event == "session_end" || event == "tree_removed";
    for (const fs::path& folder : {ends && record.tree ? record.project : record.dir, record.project}) {
        if (std::error_code error; fs::is_directory(folder, error)) {
            return folder;
        }
    }
    return "/";
}

/// Runs the hooks of one call, with their output in the agent's log.
class HookRunner {
public:
    explicit HookRunner(const HookCall& call)
        : m_call(call), m_record(store::record_of(call)),
          m_log_file(path_taken(store::record_dir(call.id)) ? store::session_log_file(call.id)
                                                            : state_dir() / "hooks.log"),
          m_log(open_file(m_log_file, O_WRONLY | O_CREAT | O_APPEND)) {}

    const fs::path& project() const { return m_record.project; }

    void log(std::string_view text) const { write_all(m_log.get(), store::session_log_line(now(), text), m_log_file); }

    /// Returns why the hook failed, with the end of its output; empty if it did not.
    std::string run(const fs::path& hook, const config::Settings& settings) const {
        if (!is_executable(hook)) {
            log(skipped(hook));
            return {};
        }
        const std::string name = formatted("hook {}/{}", m_call.event, hook.filename().string());
        log(name + " runs for " + m_call.id);
        const std::uint64_t start = size_of_file(m_log_file);
        const std::string failure = attempt(hook, std::chrono::seconds(settings.hook_timeout));
        if (failure.empty()) {
            return {};
        }
        const std::string output = output_since(start);
        log(name + " failed: " + failure);
        return output.empty() ? failure : failure + "\n" + output;
    }

private:
    HookCall m_call;
    store::Record m_record;
    fs::path m_log_file;
    Fd m_log;

    std::string attempt(const fs::path& hook, Duration limit) const {
        Command command{.argv = {hook},
                        .dir = hook_directory(m_call.event, m_record),
                        .environment = agents::agent_environment(m_record, current_environment()),
                        .own_session = true};
        append(command.argv, m_call.arguments());
        pid_t pid = 0;
        try {
            pid = spawn(command, {.out = m_log.get(), .err = m_log.get()});
        } catch (const Error&) {
            return why_it_cannot_start(hook);
        }
        const bool waited = config::is_sync_hook(hook);
        const std::optional<int> status = await_exit(pid, waited ? limit : head_start);
        if (!status && waited) {
            ::kill(-pid, SIGKILL);
            await_exit(pid, head_start);
            return formatted("it timed out after {} (`hook_timeout`)", format_age(limit.count()));
        }
        return status.value_or(0) == 0 ? "" : formatted("exit status {}", *status);
    }

    std::string output_since(std::uint64_t start) const {
        constexpr std::uint64_t shown = 2000;
        const std::uint64_t end = std::max(size_of_file(m_log_file), shown);
        return std::string(trim(read_bytes(m_log_file, std::max(start, end - shown), shown)));
    }
};

void warn_of_unused_hooks(const config::Settings& settings, Console& console) {
    const Strings events = config::hook_events();
    for (const fs::path& folder : settings.hook_dirs) {
        for (const fs::path& entry : list_dir(folder)) {
            const std::string name = entry.filename();
            if (const std::string meant = std::ranges::contains(events, name) ? "" : did_you_mean(name, events);
                !meant.empty()) {
                console.warn(formatted("{} is not the name of an event. {}", show_path(entry), meant));
            } else if (std::error_code error; std::ranges::contains(events, name) && !fs::is_directory(entry, error)) {
                console.warn(show_path(entry) + " must be a folder that holds the hooks");
            }
        }
    }
}

void run_unwaited_hooks(const HookCall& call) {
    const HookRunner runner(call);
    const bool caller_waited = call.event == "session_start" || call.event == "tree_removed";
    try {
        const config::Settings settings = config::load_settings(runner.project());
        for (const fs::path& hook : config::find_hooks(settings, call.event)) {
            if (!caller_waited || !config::is_sync_hook(hook)) {
                runner.run(hook, settings);
            }
        }
    } catch (const Error& error) {
        runner.log(formatted("the {} hooks did not run: {}", call.event, error.what()));
    }
}

} // namespace

void before_launch(const config::Settings& settings, const store::Record& record, bool resumed, Console& console) {
    write_file(store::record_dir(record.id) / "config-snapshot.toml", config::settings_snapshot(settings));
    warn_of_unused_hooks(settings, console);
    for (const fs::path& hook : config::find_hooks(settings, "session_start")) {
        if (!is_executable(hook)) {
            console.warn(skipped(hook));
        } else if (config::is_sync_hook(hook)) {
            store::Status status = store::load_status(record.id);
            status.state = store::State::starting;
            console.progress("running " + show_path(hook));
            const HookRunner runner(store::make_hook_call("session_start", record, status, resumed));
            const std::string failure = runner.run(hook, settings);
            console.progress("");
            if (!failure.empty()) {
                throw Error(formatted("the hook {} refused to start {}: {}", show_path(hook), record.id, failure),
                            "Do what the hook asks, or fix it, and try again.");
            }
        }
    }
}

void after_tree_removed(const config::Settings& settings, const store::Record& record) {
    try {
        if (path_taken(store::record_dir(record.id))) {
            store::append_event(
                record.id, {.name = "tree_removed", .source = "roost", .text = record.tree ? record.tree->path : ""});
            refresh_records({record.id}, terminal_console());
        }
        const std::vector<fs::path> hooks = config::find_hooks(settings, "tree_removed");
        if (hooks.empty()) {
            return;
        }
        const HookCall call = store::make_hook_call("tree_removed", record, store::load_status(record.id));
        for (const fs::path& hook : hooks) {
            if (config::is_sync_hook(hook)) {
                HookRunner(call).run(hook, settings);
            }
        }
        if (!std::ranges::all_of(hooks, config::is_sync_hook)) {
            Command runner{.argv = {platform::executable(), "run-hooks", "--"}};
            append(runner.argv, call.arguments());
            spawn_detached(runner);
        }
    } catch (const std::exception& error) {
        terminal_console().warn(formatted("the tree_removed hooks of {} did not run: {}", record.id, error.what()));
    }
}

void run_background_hooks(const HookCall& call) {
    // Before, so that hooks read a current record; after, so that the mirror has their output.
    refresh_records({call.id}, terminal_console());
    try {
        run_unwaited_hooks(call);
    } catch (const std::exception& error) {
        terminal_console().warn(formatted("the {} hooks of {} did not run: {}", call.event, call.id, error.what()));
    }
    refresh_records({call.id}, terminal_console());
}

} // namespace roost::fleet
