#pragma once

#include <map>
#include <optional>

#include "roost/util/clock.h"
#include "roost/util/files.h"
#include "roost/util/text.h"

namespace roost::store {

enum class State { starting, working, waiting, idle, parked, done, failed, stopped };

std::string_view name_of(State state);
std::optional<State> state_named(std::string_view name);

/// It has a process.
constexpr bool is_live(State state) {
    return state < State::parked;
}

constexpr bool is_finished(State state) {
    return state > State::parked;
}

/// Where an agent's process is, or last was.
struct Place {
    fs::path socket;  ///< of the tmux server
    std::string run;  ///< names this launch; the pane carries it as `@roost_run`
    std::string pane; ///< `%12`; empty once the pane is closed
    std::string session;
    int server_pid = 0;
    int pid = 0;
    std::int64_t pid_started = 0;

    bool operator==(const Place&) const = default;
};

/// An agent's live state: `state.json`. Only the daemon writes it.
struct Status {
    State state = State::stopped;
    Time since = 0;
    std::string evidence; ///< why it is in this state, in words
    std::string summary;  ///< what it is doing, or last said
    std::string question;
    Strings choices;
    std::string error;
    std::optional<int> exit;
    std::string answer;     ///< of the last turn that ended
    std::int64_t turns = 0; ///< how many have ended
    std::string conversation;
    fs::path transcript; ///< the agent program's own file
    std::string caveat;  ///< such as that the program's hooks are silent and only its screen is read
    Place place;
    bool reports = false;                      ///< this process has sent an event, so output activity no longer decides
    bool lost = false;                         ///< it was live when its tmux server or the machine went down
    std::optional<State> closing;              ///< roost is ending the process, and this state follows
    std::uint64_t events_read = 0;             ///< bytes of `events.jsonl` that this status takes into account
    std::map<std::string, std::string> memory; ///< what the state machine carries between pieces of evidence

    bool operator==(const Status&) const = default;
};

/// A file that holds the id of the agent adopted in that pane, whose programs have no `ROOST_ID` to go by.
fs::path adoption_mark(const fs::path& socket, std::string_view server_pid, const std::string& pane);

/// The default `Status` if the agent was never launched or the file is damaged.
Status load_status(const std::string& id);
void save_status(const std::string& id, const Status& status);

} // namespace roost::store
