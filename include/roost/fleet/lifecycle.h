#pragma once

#include "roost/agents/launch.h"
#include "roost/store/view.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// Starts the process of a saved record, with the caller's environment, after the `session_start` hooks that are
/// waited for. Every launch goes through here.
store::AgentView launch(const config::Settings& settings, const store::Record& record, const agents::Opening& opening,
                        Console& console);

/// Brings back a parked or finished agent on its conversation, with `text` as its next turn if there is any.
store::AgentView resume(const std::string& id, const std::string& text, Console& console);

/// Resumes the agents that were live when their tmux server or the machine went down. Returns their ids.
Strings resume_lost(Console& console);

/// Closes an idle agent's pane. Refuses, with `Exit::blocked`, one that is busy or could not resume.
store::AgentView park(const std::string& id);

/// Parks every idle agent that is not pinned or watched and can resume. Returns their ids.
Strings park_idle(Console& console);

/// Ends the process and closes its pane. Touches no file, branch or record.
store::AgentView kill(const std::string& id);

void set_pinned(const std::string& id, bool pinned);

} // namespace roost::fleet
