#include "roost/agents/conversation.h"

#include <fstream>

#include "roost/agents/memory.h"
#include "roost/util/error.h"
#include "roost/util/json.h"
#include "roost/util/lines.h"

namespace roost::agents {
namespace {

/// Copies the rows before the first one that is later than `time`. False if none of them has a time.
bool copy_until(const fs::path& transcript, Time time, const fs::path& copy) {
    std::ifstream rows(transcript);
    std::string kept;
    bool any = false;
    for (std::string row; std::getline(rows, row);) {
        const Time written = parse_time(string_at(parse_line(row), "timestamp"));
        if (written > time) {
            break;
        }
        any = any || written != 0;
        kept.append(row) += '\n';
    }
    if (any) {
        write_file(copy, kept);
    }
    return any;
}

} // namespace

bool mentions(const Strings& command, std::string_view placeholder) {
    return std::ranges::any_of(command, [&](const std::string& word) { return word.contains(placeholder); });
}

bool forks_elsewhere(const config::Adapter& adapter) {
    return !adapter.fork.empty() && adapter.fork_moves && (adapter.moves || mentions(adapter.fork, "{transcript}"));
}

bool conversation_is_known(const config::Adapter& adapter, const store::Record& record, const store::Status& status) {
    if (adapter.transcript.empty() || (!record.adopted && recall(status, Fact::blank) != 0)) {
        return true;
    }
    return mentions(adapter.resume, "{transcript}") ? !status.transcript.empty() : !status.conversation.empty();
}

bool can_move(const config::Settings& settings, const store::Record& record) {
    if (!can_resume(settings, record)) {
        return false;
    }
    const config::Adapter adapter = config::find_adapter(settings, record.agent);
    return adapter.moves || forks_elsewhere(adapter);
}

Opening resumed_opening(const store::Status& status) {
    return {.kind = Opening::Kind::resume, .conversation = status.conversation, .transcript = status.transcript};
}

std::optional<Opening> rewound_opening(const config::Settings& settings, const store::Record& record,
                                       const store::Status& status, Time time) {
    if (record.exec || !config::find_adapter(settings, record.agent).rewinds || !path_taken(status.transcript)) {
        return std::nullopt;
    }
    const fs::path copy = store::record_dir(record.id) / "forked-from.jsonl";
    if (!copy_until(status.transcript, time, copy)) {
        return Opening{.conversation = random_uuid()};
    }
    return Opening{.kind = Opening::Kind::fork, .conversation = status.conversation, .transcript = copy};
}

} // namespace roost::agents
