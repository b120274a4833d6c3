#pragma once

#include "roost/store/insights.h"
#include "roost/store/record.h"
#include "roost/store/status.h"
#include "roost/util/json_fwd.h"

namespace roost::store {

/// An agent as users see it: one object of `ls --json`, where empty values are null.
struct AgentView {
    std::string id; ///< `HOST:ID` for an agent on another host
    std::string task;
    std::string agent;
    std::string model;
    State state = State::stopped;
    std::string evidence;
    std::string summary;
    std::string question;
    Strings choices;
    std::string error;
    std::string caveat;
    std::optional<int> exit;
    std::int64_t turns = 0;
    bool pinned = false;
    bool watched = false; ///< a person's tmux client shows it
    bool managed = true;  ///< false if adopted
    std::string parent;
    std::string host;
    Time stale_since = 0; ///< when its host was last heard, if the link is down
    std::string kind;     ///< `worktree`, `main` or `folder`
    std::string project;
    std::string dir;
    std::string worktree;
    std::string branch;
    std::string base;
    int port = 0;
    std::string socket;
    std::string pane;
    std::string conversation;
    std::string record;
    Time created = 0;
    Time since = 0;
    Insights insights;
};

AgentView make_view(const Record& record, const Status& status, const Insights& insights, bool watched);

void to_json(Json& json, const AgentView& view);

/// Throws for a value of the wrong type; a missing one keeps its default.
void from_json(const Json& json, AgentView& view);

/// The most telling line about it: the question, the error, the summary or the task.
const std::string& headline(const AgentView& view);

} // namespace roost::store
