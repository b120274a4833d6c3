#pragma once

#include "roost/config/settings.h"
#include "roost/store/record.h"
#include "roost/util/environment.h"

namespace roost::agents {

/// Which conversation a process is to hold.
struct Opening {
    enum class Kind { fresh, resume, fork };

    Kind kind = Kind::fresh;
    std::string conversation; ///< fresh: a new UUID; otherwise the one to continue or copy
    fs::path transcript;      ///< of that conversation, if known
    std::string prompt;       ///< the first turn, if any
};

struct Invocation {
    Strings argv;
    Environment environment;   ///< to add to the caller's
    std::string conversation;  ///< the one it will hold, as far as is known
    Strings notices;           ///< to tell the user, such as a switch that its program lacks
    std::string unsent_prompt; ///< a prompt that cannot go on the command line: send it once the agent is ready
};

/// Throws, having made nothing, if the agent's program does not exist or cannot take what the record asks.
void check_launchable(const config::Settings& settings, const store::Record& record);

/// Whether its program can continue a conversation.
bool can_resume(const config::Settings& settings, const store::Record& record);

/// The command line for this opening. The record must be saved: files that the program needs go into its folder.
Invocation prepare_invocation(const config::Settings& settings, const store::Record& record, const Opening& opening);

/// `base` for a pane, a setup command or a hook of this agent: with the `ROOST_` variables, and without git's
/// location variables or those of an agent that started it.
Environment agent_environment(const store::Record& record, Environment base);

} // namespace roost::agents
