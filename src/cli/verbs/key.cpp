// What the plugin's keys run. Their answers and errors go to the status line of the client that pressed them.

#include <future>
#include <termios.h>
#include <unistd.h>

#include "roost/cli/dispatch.h"
#include "roost/cli/verb.h"
#include "roost/fleet/attach.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/remote.h"
#include "roost/fleet/start.h"
#include "roost/ipc/client.h"
#include "roost/tmux/commands.h"
#include "roost/ui/prompt.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/login.h"
#include "roost/util/paths.h"

namespace roost::cli::key_verb {

/// Whatever a popup says would vanish with it, so the last warning goes into the closing message.
class KeyConsole : public Console {
public:
    std::string warning;

    void note(const std::string& text) override { terminal_console().note(text); }
    void warn(const std::string& text) override { warning = text; }
    void progress(const std::string& text) override { terminal_console().progress(text); }
    std::optional<bool> confirm(const std::string& question, bool suggested) override {
        return terminal_console().confirm(question, suggested);
    }
};

std::string this_agent(const fleet::Viewer& viewer) {
    const std::string id = fleet::agent_in_view(viewer);
    return id.empty() ? throw Error("this is not an agent's session", "Go to one first, or use the dashboard.") : id;
}

std::string start_agent(const fleet::Viewer& viewer, Console& console) {
    // The shell starts up while the person types.
    std::future<Environment> environment = std::async(std::launch::async, login_environment);
    // From an agent's session, a new task starts from the project and not from that agent's unfinished branch.
    const std::string neighbour = fleet::agent_in_view(viewer);
    const fs::path project =
        neighbour.empty() || fleet::split_remote_id(neighbour) ? "" : ipc::get_agent(neighbour).project;
    const fs::path dir = project.empty() ? fs::current_path() : project;
    const std::optional<std::string> task = ui::prompt_line("New agent in " + show_path(dir));
    if (!task) {
        return {};
    }
    console.progress("starting");
    replace_environment(environment.get());
    try {
        return "started " + fleet::start({.task = *task, .dir = dir}, console).id;
    } catch (const Error& error) {
        if (task->empty()) {
            throw;
        }
        const fs::path kept = make_private_dir(state_dir()) / "last-task";
        write_file(kept, *task);
        throw Error(error.what(), formatted("{} Your task is in {}.", error.hint(), show_path(kept)));
    }
}

void run_in_popup(const std::string& verb) {
    replace_environment(login_environment());
    dispatch({"--host", "local", verb});
    std::fputs(paint("\nPress a key to close.", Colour::dim, 2).c_str(), stderr);
    termios mode{};
    tcgetattr(0, &mode);
    cfmakeraw(&mode);
    tcsetattr(0, TCSANOW, &mode);
    std::getchar();
}

/// Returns what to tell the person, if anything.
std::string act(const std::string& action, const fleet::Viewer& viewer, Console& console) {
    if (action == "new") {
        return start_agent(viewer, console);
    }
    if (action == "kill" || action == "park") {
        const std::string id = this_agent(viewer);
        if (fleet::split_remote_id(id)) {
            fleet::act_there(action, id);
        } else {
            action == "kill" ? fleet::kill(id) : fleet::park(id);
        }
        return formatted("{}ed {}", action, id);
    }
    if (action == "park-idle") {
        return "parked " + count_of(fleet::park_idle(console).size(), "agent");
    }
    if (action == "waiting" || action == "last") {
        fleet::attach(fleet::jump_target(action == "last" ? fleet::Jump::last : fleet::Jump::waiting, viewer), console,
                      viewer);
    } else if (action == "loaded") {
        ipc::call("show-widgets", {});
    } else {
        run_in_popup(action);
    }
    return {};
}

Exit run(const Arguments& arguments) {
    const fleet::Viewer viewer{arguments.value("CLIENT"), arguments.value("PANE")};
    KeyConsole console;
    std::string message;
    Duration delay = 1s;
    try {
        message = act(arguments.value("ACTION"), viewer, console);
    } catch (const Error& error) {
        message = error.hint().empty() ? error.what() : formatted("{}. {}", error.what(), error.hint());
        delay = 10s;
    } catch (const std::exception& error) {
        message = error.what();
        delay = 10s;
    }
    if (!console.warning.empty()) {
        message += " (" + console.warning + ")";
        delay = 10s;
    }
    if (!message.empty() && !viewer.client.empty()) {
        tmux::ask(tmux::caller_socket(), tmux::show_message(viewer.client, "roost: " + message, delay));
    }
    // Any other status would make tmux cover the pane with it.
    return Exit::done;
}

Verb describe() {
    return {
        .parameters = {{"ACTION",
                        "",
                        {"new", "kill", "park", "park-idle", "waiting", "last", "sweep", "clear", "undo", "loaded"}},
                       {"[CLIENT]"},
                       {"[PANE]"}},
        .run = run};
}

const RegisteredVerb registered({"key", Topic::internal, describe});

} // namespace roost::cli::key_verb
