#include "roost/store/view.h"

#include "roost/store/insight_fields.h"

namespace roost::store {
namespace {

template <class Io>
void view_fields(Io& io, AgentView& view) {
    io("id", view.id);
    io("task", view.task);
    io("agent", view.agent);
    io("model", view.model);
    io("state", view.state);
    io("evidence", view.evidence);
    io("summary", view.summary);
    io("question", view.question);
    io("choices", view.choices);
    io("error", view.error);
    io("caveat", view.caveat);
    io("exit", view.exit);
    io("turns", view.turns);
    io("pinned", view.pinned);
    io("watched", view.watched);
    io("managed", view.managed);
    io("parent", view.parent);
    io("host", view.host);
    io.time("stale_since", view.stale_since);
    io("kind", view.kind);
    io("project", view.project);
    io("dir", view.dir);
    io("worktree", view.worktree);
    io("branch", view.branch);
    io("base", view.base);
    io.nonzero("port", view.port);
    io("socket", view.socket);
    io("pane", view.pane);
    io("conversation", view.conversation);
    io("record", view.record);
    io.time("created", view.created);
    io.time("since", view.since);
    fields(io, view.insights);
}

} // namespace

AgentView make_view(const Record& record, const Status& status, const Insights& insights, bool watched) {
    const Tree no_tree;
    const Tree& tree = record.tree ? *record.tree : no_tree;
    return {.id = record.id,
            .task = record.task,
            .agent = record.agent,
            .model = record.model,
            .state = status.state,
            .evidence = status.evidence,
            .summary = status.summary,
            .question = status.question,
            .choices = status.choices,
            .error = status.error,
            .caveat = status.caveat,
            .exit = status.exit,
            .turns = status.turns,
            .pinned = record.pinned,
            .watched = watched,
            .managed = !record.adopted,
            .parent = record.parent,
            .kind = record.tree ? "worktree" : (record.project.empty() ? "folder" : "main"),
            .project = record.project,
            .dir = record.dir,
            .worktree = tree.path,
            .branch = tree.branch,
            .base = tree.base,
            .port = record.port,
            .socket = status.place.socket,
            .pane = status.place.pane,
            .conversation = status.conversation,
            .record = record_dir(record.id),
            .created = record.created,
            .since = status.since != 0 ? status.since : record.created,
            .insights = insights};
}

void to_json(Json& json, const AgentView& view) {
    FieldWriter writer(json);
    view_fields(writer, const_cast<AgentView&>(view)); // the writer only reads
    json["pr"] = view.insights.requests.empty() ? Json() : Json(view.insights.requests.front());
}

void from_json(const Json& json, AgentView& view) {
    FieldReader reader(json);
    view_fields(reader, view);
}

const std::string& headline(const AgentView& view) {
    for (const std::string* line : {&view.question, &view.error, &view.summary}) {
        if (!line->empty()) {
            return *line;
        }
    }
    return view.task;
}

} // namespace roost::store
