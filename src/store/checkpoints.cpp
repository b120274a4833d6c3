#include "roost/store/checkpoints.h"

#include <algorithm>

#include "roost/store/fields.h"
#include "roost/store/record.h"

namespace roost::store {

template <class Io>
void fields(Io& io, Checkpoint& checkpoint) {
    io("turn", checkpoint.turn);
    io("kind", checkpoint.kind);
    io.time("time", checkpoint.time);
    io("prompt", checkpoint.prompt);
    io("files", checkpoint.files);
    io("added", checkpoint.added);
    io("removed", checkpoint.removed);
    io("skipped", checkpoint.skipped);
    io("head", checkpoint.head);
    io("branch", checkpoint.branch);
    io("tree", checkpoint.tree);
    io("staged", checkpoint.staged);
    io("commit", checkpoint.commit);
    io("previous", checkpoint.previous);
    io("rewound_to", checkpoint.rewound_to);
    io("conversation", checkpoint.conversation);
    io("transcript", checkpoint.transcript);
    io("events_read", checkpoint.events_read);
}

namespace {

fs::path checkpoints_file(const std::string& id) {
    return record_dir(id) / "checkpoints.jsonl";
}

} // namespace

std::vector<Checkpoint> load_checkpoints(const std::string& id) {
    std::vector<Checkpoint> checkpoints;
    for (const std::string& line : split(read_file_if_present(checkpoints_file(id)).value_or(""), '\n')) {
        try {
            if (Checkpoint checkpoint = parse_json(line, "a checkpoint"); !checkpoint.tree.empty()) {
                checkpoints.push_back(std::move(checkpoint));
            }
        } catch (const std::exception&) {
            continue;
        }
    }
    return checkpoints;
}

void save_checkpoints(const std::string& id, const std::vector<Checkpoint>& checkpoints) {
    std::string text;
    for (const Checkpoint& checkpoint : checkpoints) {
        text += dump_json(checkpoint) + "\n";
    }
    write_file(checkpoints_file(id), text);
}

const Checkpoint& last_known(const std::vector<Checkpoint>& checkpoints) {
    const auto restored = std::ranges::find(checkpoints, checkpoints.back().rewound_to.value_or(-1), &Checkpoint::turn);
    return restored != checkpoints.end() ? *restored : checkpoints.back();
}

} // namespace roost::store
