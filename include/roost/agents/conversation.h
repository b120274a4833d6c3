#pragma once

// What an agent's program can do with a conversation, other than continue it in place.

#include "roost/agents/launch.h"
#include "roost/config/adapter.h"
#include "roost/store/status.h"

namespace roost::agents {

/// Whether any of a command's words holds the placeholder.
bool mentions(const Strings& command, std::string_view placeholder);

/// Whether its program can copy a conversation into another directory than the one it began in.
bool forks_elsewhere(const config::Adapter& adapter);

/// Whether roost knows enough to bring back the very conversation that the agent holds.
bool conversation_is_known(const config::Adapter& adapter, const store::Record& record, const store::Status& status);

/// Whether its program can continue, or copy, a conversation in another directory than the one it began in.
bool can_move(const config::Settings& settings, const store::Record& record);

/// Opens the agent's own conversation again: in its own directory, or with `can_move` in any.
Opening resumed_opening(const store::Status& status);

/// Opens a copy of the conversation as it stood at `time`, when an earlier turn ended; nothing where the program
/// cannot. The present conversation stays as it is. Close the agent, then give the result to `fleet::launch`.
std::optional<Opening> rewound_opening(const config::Settings& settings, const store::Record& record,
                                       const store::Status& status, Time time);

} // namespace roost::agents
