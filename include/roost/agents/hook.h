#pragma once

#include "roost/store/events.h"

namespace roost::agents {

/// The event that a hook's payload stands for; nothing for one that says nothing about the agent's state.
/// Payloads have the form of Claude Code's, which codex shares and roost's plugins for the others imitate.
std::optional<store::Event> event_of_hook(const Json& payload);

/// Whether the program that ran this hook process is the agent itself. The first to report after a launch is; while it
/// lives, any other is one that the agent started.
bool hook_is_from_agent(const std::string& id);

} // namespace roost::agents
