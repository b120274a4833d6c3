#include "roost/agents/origin.h"

#include "roost/agents/conversation.h"
#include "roost/agents/gemini.h"
#include "roost/agents/memory.h"
#include "roost/store/fields.h"
#include "roost/util/error.h"
#include "roost/util/format.h"

namespace roost::store {

template <class Io>
void fields(Io& io, agents::Origin& origin) {
    io("dir", origin.dir);
    io.time("launched", origin.launched);
    io("continued", origin.continued);
    io("callers_variables", origin.callers_variables);
    io("program_home", origin.program_home);
    io("fork", origin.fork);
    io("fork_source", origin.fork_source);
    io("fork_transcript", origin.fork_transcript);
}

} // namespace roost::store

namespace roost::agents {
namespace {

fs::path origin_file(const std::string& id) {
    return store::record_dir(id) / "launch.json";
}

/// A copy that the source's later turns do not reach.
fs::path freeze(const store::Record& record, const fs::path& transcript) {
    fs::path copy = store::record_dir(record.id) / "forked-from.jsonl";
    if (transcript != copy) {
        fs::copy_file(transcript, copy, fs::copy_options::overwrite_existing);
    }
    return copy;
}

Opening workable_resume(const config::Adapter& adapter, const store::Record& record, const Origin& origin,
                        Opening wanted) {
    const store::Status status = store::load_status(record.id);
    const bool blank = !record.adopted && recall(status, Fact::blank) != 0;
    if (blank && !origin.fork_source.empty() && (origin.fork.empty() || origin.fork == status.conversation)) {
        return {Opening::Kind::fork, origin.fork_source, origin.fork_transcript, wanted.prompt};
    }
    if (blank) {
        return {.conversation = random_uuid(), .prompt = wanted.prompt};
    }
    if (!conversation_is_known(adapter, record, status)) {
        throw Error(
            formatted("{} cannot be resumed: {} never said which conversation it held", record.id, adapter.name),
            formatted("Start {} in {} and choose the conversation there.", adapter.name, record.dir.native()));
    }
    const bool moved = !origin.dir.empty() && origin.dir != record.dir;
    wanted.kind = moved && !adapter.moves && forks_elsewhere(adapter) ? Opening::Kind::fork : wanted.kind;
    return wanted;
}

} // namespace

Origin load_origin(const std::string& id) {
    Origin origin;
    if (const Json json = store::load_or_default<Json>(origin_file(id)); json.is_object()) {
        store::FieldReader reader(json);
        store::fields(reader, origin);
    }
    return origin;
}

void note_launch(Origin origin, const config::Adapter& adapter, const store::Record& record, const Opening& opening,
                 const std::string& conversation) {
    if (adapter.transcript.empty() && adapter.environment.empty()) {
        return;
    }
    origin.dir = record.dir;
    origin.launched = now();
    origin.continued = opening.kind != Opening::Kind::fresh;
    if (adapter.transcript == "gemini" && origin.program_home.empty()) {
        origin.program_home = gemini_home();
    }
    if (opening.kind != Opening::Kind::resume) {
        const bool forked = opening.kind == Opening::Kind::fork;
        origin.fork = forked ? conversation : "";
        origin.fork_source = forked ? opening.conversation : "";
        origin.fork_transcript = forked ? opening.transcript : "";
    }
    Json json;
    store::FieldWriter writer(json);
    store::fields(writer, origin);
    write_file(origin_file(record.id), dump_json(json, true) + "\n");
}

Opening workable_opening(const config::Adapter& adapter, const store::Record& record, const Origin& origin,
                         Opening wanted) {
    if (adapter.transcript.empty()) {
        return wanted;
    }
    if (wanted.kind == Opening::Kind::resume) {
        wanted = workable_resume(adapter, record, origin, std::move(wanted));
    }
    const Strings& command = wanted.kind == Opening::Kind::fork ? adapter.fork : adapter.resume;
    if (wanted.kind == Opening::Kind::fresh || !mentions(command, "{transcript}")) {
        return wanted;
    }
    // Given a file that is gone, a program would start an empty conversation and say nothing.
    if (!path_taken(wanted.transcript)) {
        throw Error(
            formatted("the conversation of {} is gone: {} does not exist", record.id, wanted.transcript.native()),
            "Put that file back, or start another agent with `roost new`.");
    }
    wanted.transcript = wanted.kind == Opening::Kind::fork ? freeze(record, wanted.transcript) : wanted.transcript;
    return wanted;
}

} // namespace roost::agents
