#pragma once

// Gemini has no per-launch hooks, so its conversation is found among its own files.

#include "roost/store/events.h"
#include "roost/store/record.h"
#include "roost/store/status.h"

namespace roost::agents {

fs::path gemini_home();

/// An `answer` event with the conversation that the agent now holds, its transcript and the last answer in it.
/// Nothing if it has written none, or is not gemini.
std::optional<store::Event> find_gemini_conversation(const store::Record& record, const store::Status& status);

} // namespace roost::agents
