#include "roost/store/hook_call.h"

#include "roost/store/fields.h"

namespace roost::store {
namespace {

/// Linux takes 128 KB in one argument, and JSON may spell a byte with six.
constexpr std::size_t max_text = 4000;

void describe_event(FieldWriter& field, const std::string& event, const Status& status, bool resumed) {
    if (event == "session_start") {
        field("resumed", resumed);
    } else if (event == "turn_end") {
        field("answer", status.answer.substr(0, max_text));
    } else if (event == "waiting") {
        field("question", status.question.substr(0, max_text));
    } else if (event == "session_end") {
        field("exit", status.exit);
    }
}

} // namespace

HookCall make_hook_call(const std::string& event, const Record& record, const Status& status, bool resumed) {
    const std::string time = format_time(now());
    const Tree tree = record.tree.value_or(Tree{});
    Json details;
    FieldWriter field(details);
    field("event", event);
    field("id", record.id);
    field("time", time);
    field("task", record.task.substr(0, max_text));
    field("agent", record.agent);
    field("state", status.state);
    field("error", status.error.substr(0, max_text));
    field("turns", status.turns);
    field("conversation", status.conversation.substr(0, max_text));
    field("parent", record.parent);
    field("project", record.project);
    field("dir", record.dir);
    field("worktree", tree.path);
    field("branch", tree.branch);
    field.nonzero("port", record.port);
    field("record", record_dir(record.id));
    describe_event(field, event, status, resumed);
    return {event, record.id, time, dump_json(details)};
}

Record record_of(const HookCall& call) {
    const Json details = parse_json(call.details, "a hook's details");
    FieldReader field(details);
    Record record{.id = call.id};
    field("project", record.project);
    field("dir", record.dir);
    field("port", record.port);
    if (const std::string worktree = string_at(details, "worktree"); !worktree.empty()) {
        record.tree = Tree{.path = worktree};
    }
    return record;
}

} // namespace roost::store
