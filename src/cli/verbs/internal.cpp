// What roost runs of itself: the daemon, and the small programs that it gives to tmux.

#include "roost/cli/verb.h"
#include "roost/daemon/daemon.h"
#include "roost/daemon/pane_log.h"
#include "roost/ipc/client.h"
#include "roost/tmux/control.h"
#include "roost/util/login.h"

namespace roost::cli::internal_verb {

Verb serve() {
    return {.run = [](const Arguments& /*arguments*/) {
        daemon::serve();
        return Exit::done;
    }};
}

Verb wake() {
    return {.parameters = {{"ID"}}, .run = [](const Arguments& arguments) {
                ipc::wake(arguments.value("ID"));
                return Exit::done;
            }};
}

Verb hold() {
    return {.parameters = {{"LIFELINE"}, {"[FENCE]"}}, .run = [](const Arguments& arguments) {
                print_line("This session holds roost's link to tmux. It goes when no agent is running.");
                std::fflush(stdout);
                tmux::hold(arguments.value("LIFELINE"), arguments.value("FENCE"));
                return Exit::done;
            }};
}

Verb sink() {
    return {.parameters = {{"FOLDER"}}, .run = [](const Arguments& arguments) {
                daemon::run_sink(arguments.value("FOLDER"));
                return Exit::done;
            }};
}

Verb environment() {
    return {.run = [](const Arguments& /*arguments*/) {
        print(describe_environment());
        return Exit::done;
    }};
}

const RegisteredVerb serve_verb({"serve", Topic::internal, serve});
const RegisteredVerb wake_verb({"wake", Topic::internal, wake});
const RegisteredVerb hold_verb({"hold", Topic::internal, hold});
const RegisteredVerb sink_verb({"sink", Topic::internal, sink});
const RegisteredVerb environment_verb({"environment", Topic::internal, environment});

} // namespace roost::cli::internal_verb
