#include "roost/agents/gemini.h"

#include <fstream>

#include "roost/agents/origin.h"
#include "roost/agents/transcript.h"
#include "roost/store/fields.h"
#include "roost/util/environment.h"
#include "roost/util/lines.h"
#include "roost/util/paths.h"

namespace roost::agents {
namespace {

struct Session {
    fs::path file;
    std::string id;
    Time started = 0;
    fs::file_time_type written;
};

std::vector<Session> list_sessions(const Origin& origin) {
    const Json projects = store::load_or_default<Json>(origin.program_home / "projects.json");
    const std::string name = string_at(member(projects, "projects"), origin.dir.native());
    std::vector<Session> sessions;
    for (const fs::path& file : list_dir(origin.program_home / "tmp" / name / "chats")) {
        std::string first_row;
        std::getline(std::ifstream(file), first_row);
        const Json header = parse_line(first_row);
        std::error_code gone;
        if (string_at(header, "kind") == "main") {
            sessions.push_back({file, string_at(header, "sessionId"), parse_time(string_at(header, "startTime")),
                                fs::last_write_time(file, gone)});
        }
    }
    return sessions;
}

} // namespace

fs::path gemini_home() {
    return (env("GEMINI_CLI_HOME").empty() ? home_dir() : fs::path(env("GEMINI_CLI_HOME"))) / ".gemini";
}

std::optional<store::Event> find_gemini_conversation(const store::Record& record, const store::Status& status) {
    const Origin origin = load_origin(record.id);
    if (origin.program_home.empty()) {
        return std::nullopt;
    }
    // `/clear` starts another conversation. In a folder that others use too, a new one might be theirs.
    const bool takes_new = status.conversation.empty() || (record.tree && !record.shares_tree);
    std::vector<Session> sessions = list_sessions(origin);
    std::erase_if(sessions, [&](const Session& session) {
        return session.id != status.conversation && !(takes_new && session.started >= origin.launched);
    });
    const auto latest = std::ranges::max_element(sessions, {}, &Session::written);
    if (latest == sessions.end()) {
        return std::nullopt;
    }
    return store::Event{.name = "answer",
                        .source = "hook",
                        .text = last_answer("gemini", latest->file),
                        .data = {{"conversation", latest->id}, {"transcript", latest->file}}};
}

} // namespace roost::agents
