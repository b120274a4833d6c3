#include "roost/agents/conversation.h"
#include "roost/fleet/checkpoints.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/lookup.h"
#include "roost/ipc/client.h"
#include "roost/store/events.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/lines.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"
#include "roost/workspace/restore.h"
#include "roost/workspace/survey.h"
#include "roost/workspace/tree_check.h"

namespace roost::fleet {
namespace {

using store::Checkpoint;

void require_own_tree(const store::Record& record) {
    const std::string refusal = formatted("cannot rewind {}: ", record.id);
    if (!has_own_tree(record)) {
        throw Error(refusal + show_path(record.dir) + " is not a tree that roost made for it",
                    "Other work may be in that folder. Use git there by hand.");
    }
    const store::Tree& tree = record.tree.value();
    if (!path_taken(tree.path)) {
        throw Error(refusal + "its tree is gone", formatted("`roost resume {}` makes it again.", record.id));
    }
    if (!workspace::is_own_tree(tree)) {
        throw Error(refusal + show_path(tree.path) + " is no longer the tree that roost made for it");
    }
    if (const std::string paused = workspace::paused_operation(tree.admin_dir); !paused.empty()) {
        throw Error(refusal + formatted("a {} is paused in its tree", paused),
                    formatted("Finish or abort it in {}.", show_path(tree.path)));
    }
    if (path_taken(tree.admin_dir / "index.lock")) {
        throw Error(refusal + "git is at work in its tree",
                    formatted("Try again; if no git runs, delete {}.", show_path(tree.admin_dir / "index.lock")));
    }
}

Checkpoint describe_present(const std::string& id, std::int64_t turn) {
    const store::Status status = store::load_status(id);
    return {.kind = "rewind",
            .time = now(),
            .rewound_to = turn,
            .conversation = status.conversation,
            .transcript = status.transcript,
            .events_read = size_of_file(store::events_file(id))};
}

void report(const workspace::Restored& restored, const Checkpoint& target, Console& console) {
    if (!restored.trashed.empty()) {
        console.note(formatted("Moved {} out of the way, to {}.", workspace::name_files(restored.trashed, "file"),
                               show_path(restored.trash)));
    }
    if (!target.skipped.empty()) {
        console.warn(formatted("checkpoint {} skipped {}: what was in them then is not restored", target.turn,
                               workspace::name_files(target.skipped, "path")));
    }
    if (restored.detached) {
        console.warn(formatted("the branch {} is not this agent's to move, so HEAD is detached", target.branch));
    }
}

Rewound rewind_tree(const config::Settings& settings, const store::Record& record, const Checkpoint& target,
                    Console& console) {
    const InterruptGuard guard;
    const workspace::RecordStore objects(record);
    const ScratchFile index;
    const workspace::Snapshot present = objects.snapshot(settings, index.path());
    const Checkpoint saved = objects.save(present, describe_present(record.id, target.turn), settings.main_branch);
    try {
        const auto restored = workspace::restore_checkpoint(objects, record, settings, present, index.path(), target);
        report(restored, target, console);
        workspace::save_survey(objects.git(), record, settings, objects.snapshot(settings));
        return {.saved = saved.turn, .files = restored.files};
    } catch (const Error& error) {
        throw Error(
            formatted("cannot rewind {}: {}", record.id, error.what()),
            formatted("Its tree was saved first: `roost rewind {} {}` brings that back.", record.id, saved.turn));
    }
}

bool rewind_conversation(const config::Settings& settings, const store::Record& record, const Checkpoint& target,
                         Console& console) {
    store::Status then = store::load_status(record.id);
    if (target.kind != "start") {
        then.conversation = target.conversation;
        then.transcript = target.transcript;
    }
    try {
        const auto opening = agents::rewound_opening(settings, record, then, target.time);
        if (!opening) {
            return false;
        }
        if (store::is_live(then.state)) {
            ipc::close(record.id, {.as = store::State::parked, .only_if_idle = true});
        }
        launch(settings, record, *opening, console);
        return true;
    } catch (const Error& error) {
        console.warn(formatted("the conversation of {} stays as it was: {}", record.id, error.what()));
        return false;
    }
}

std::string note_for(const Checkpoint& target) {
    std::string when = "at an earlier point";
    if (target.kind == "start") {
        when = "before your first turn";
    } else if (target.kind == "rewind") {
        when = "before an earlier rewind";
    } else if (!target.prompt.empty()) {
        when = formatted("after the turn \"{}\"", one_line(target.prompt, 120));
    }
    return formatted("Your files and your git branch were rewound to checkpoint {}, as they stood {}. "
                     "Changes made since are gone, so read files again before you rely on them.",
                     target.turn, when);
}

} // namespace

Rewound rewind(const std::string& id, std::int64_t turn, Console& console) {
    const store::Record record = store::load_record(id);
    require_own_tree(record);
    require_at_rest(id);
    const Checkpoint target = find_checkpoint(id, turn);
    const config::Settings settings = settings_for(record.project, console);
    Rewound rewound = rewind_tree(settings, record, target, console);
    store::append_event(id, {.name = "rewound",
                             .source = "roost",
                             .text = formatted("to checkpoint {}", turn),
                             .data = {{"turn", turn}, {"saved", rewound.saved}}});
    rewound.conversation = rewind_conversation(settings, record, target, console);
    store::update_record(
        id, [&](store::Record& changed) { changed.next_turn_note = rewound.conversation ? "" : note_for(target); });
    ipc::call("tree_changed", {{"id", id}});
    return rewound;
}

} // namespace roost::fleet
