#include "roost/fleet/checkpoints.h"

#include <algorithm>

#include "roost/ipc/client.h"
#include "roost/store/events.h"
#include "roost/util/format.h"
#include "roost/util/lines.h"
#include "roost/util/unicode.h"
#include "roost/workspace/checkpoint.h"
#include "roost/workspace/survey.h"

namespace roost::fleet {
namespace {

using store::Checkpoint;

constexpr std::size_t prompt_width = 500;

/// A snapshot that hangs, as in a stuck filter, must not hold up the agent's next turn for good.
constexpr Duration checkpoint_patience = 30s;

/// What the event log tells of the time since the last checkpoint.
struct Turn {
    bool asked = false; ///< it was given something to do; a program that only starts up is not
    std::string prompt;
    std::uint64_t events_read = 0;
};

Turn read_turn(const std::string& id, std::uint64_t offset, Time until) {
    Turn turn{.events_read = offset};
    for (const store::Event& event : store::read_events(id, offset)) {
        if (event.time > until) {
            break;
        }
        turn.events_read = event.end;
        if (event.name == "sent" || event.name == "working") {
            turn.asked = true;
            if (turn.prompt.empty()) {
                turn.prompt = event.data.contains("prompt") ? string_at(event.data, "prompt") : event.text;
            }
        }
    }
    return turn;
}

bool differs(const Checkpoint& last, const workspace::Snapshot& snapshot) {
    const bool same_files = last.commit.empty() ? snapshot.uncommitted.empty() : last.tree == snapshot.tree;
    return last.head != snapshot.head || !same_files;
}

/// Nothing if there was neither a turn nor a change.
std::optional<Checkpoint> describe(const Pause& pause, const store::Record& record,
                                   const workspace::Snapshot& snapshot) {
    const std::vector<Checkpoint> earlier = store::load_checkpoints(record.id);
    const Checkpoint last = earlier.empty() ? Checkpoint{} : earlier.back();
    Turn turn = read_turn(record.id, last.events_read, pause.time);
    if (last.kind == "start" && !last.prompt.empty()) {
        turn.asked = true;
        turn.prompt = last.prompt;
    }
    if (!turn.asked &&
        !differs(earlier.empty() ? Checkpoint{.head = snapshot.head} : store::last_known(earlier), snapshot)) {
        return std::nullopt;
    }
    const store::Status status = store::load_status(record.id);
    return Checkpoint{.kind = pause.process_ended ? "end" : "turn",
                      .time = pause.time,
                      .prompt = one_line(turn.prompt, prompt_width),
                      .conversation = status.conversation,
                      .transcript = status.transcript,
                      .events_read = turn.events_read};
}

} // namespace

bool has_own_tree(const store::Record& record) {
    return record.tree && !record.tree->token.empty() && !record.shares_tree;
}

void checkpoint_start(const config::Settings& settings, const store::Record& record, bool untouched, Console& console) {
    if (!settings.checkpoints || !has_own_tree(record)) {
        return;
    }
    try {
        const workspace::RecordStore objects(record);
        const Checkpoint start{.kind = "start",
                               .time = now(),
                               .prompt = one_line(record.task, prompt_width),
                               .events_read = size_of_file(store::events_file(record.id))};
        if (untouched) {
            objects.save_untouched(start);
        } else {
            objects.save(objects.snapshot(settings), start, settings.main_branch);
        }
    } catch (const std::exception& error) {
        console.warn(formatted("{} has no checkpoint of its start: {}", record.id, error.what()));
    }
}

void review_pause(const Pause& pause) {
    const auto record = store::find_record(pause.id);
    if (!record || !record->tree || !path_taken(record->tree->path)) {
        return;
    }
    const config::Settings settings = config::load_settings(record->project);
    const workspace::RecordStore objects(*record);
    const workspace::Snapshot snapshot = objects.snapshot(settings);
    if (settings.checkpoints && has_own_tree(*record)) {
        if (const auto checkpoint = describe(pause, *record, snapshot)) {
            objects.save(snapshot, *checkpoint, settings.main_branch);
        }
    }
    workspace::save_survey(objects.git(), *record, settings, snapshot);
}

void hand_over_checkpoints(const std::string& from, const std::string& to) {
    await_checkpoints(from);
    if (path_taken(workspace::record_objects(from))) {
        fs::remove_all(workspace::record_objects(to));
        fs::rename(workspace::record_objects(from), workspace::record_objects(to));
    }
    std::vector<Checkpoint> checkpoints = store::load_checkpoints(from);
    for (Checkpoint& checkpoint : checkpoints) {
        // The conversation and the events stay with their agent.
        checkpoint.conversation.clear();
        checkpoint.transcript.clear();
        checkpoint.prompt = checkpoint.kind == "start" ? "" : checkpoint.prompt;
        checkpoint.events_read = size_of_file(store::events_file(to));
    }
    store::save_checkpoints(to, checkpoints);
    store::save_checkpoints(from, {});
    workspace::forget_survey(from);
    workspace::forget_survey(to);
}

void await_checkpoints(const std::string& id) {
    try {
        ipc::call("await_checkpoints", {{"id", id}}, checkpoint_patience);
    } catch (const Error& error) {
        if (error.code() != Exit::timed_out) {
            throw;
        }
    }
}

void require_at_rest(const std::string& id) {
    const Json busy = ipc::call("busy_in_tree", {{"id", id}});
    if (const std::string who = string_at(busy, "id"); !who.empty()) {
        throw Error(formatted("{} is {}{}", who, string_at(busy, "state"), who == id ? "" : " in the tree of " + id),
                    formatted("Let the turn end (`roost wait {0}`), or stop it (`roost interrupt {0}`).", who),
                    Exit::blocked);
    }
}

std::vector<Checkpoint> list_checkpoints(const std::string& id) {
    await_checkpoints(id);
    return store::load_checkpoints(id);
}

std::string why_no_checkpoints(const std::string& id) {
    return has_own_tree(store::load_record(id)) ? "They are taken while the `checkpoints` key is true."
                                                : "They are taken only in a tree that roost made for the agent.";
}

Checkpoint find_checkpoint(const std::string& id, std::int64_t turn) {
    const std::vector<Checkpoint> all = list_checkpoints(id);
    if (all.empty()) {
        throw Error(formatted("{} has no checkpoints", id), why_no_checkpoints(id));
    }
    const auto found = std::ranges::find(all, turn, &Checkpoint::turn);
    if (found == all.end()) {
        throw Error(formatted("{} has no checkpoint {}: its last is {}", id, turn, all.back().turn),
                    formatted("List them with `roost checkpoints {}`.", id));
    }
    return *found;
}

} // namespace roost::fleet
