#pragma once

// The host's end of the link.

#include "roost/remote/call.h"
#include "roost/remote/wire.h"

namespace roost::remote {

/// How long a host remembers a lasting call, so that asking again does not run it again.
inline constexpr Duration journal_life = 48h;

using RunVerb = std::function<int(const Call&)>;

/// Greets the caller on stdout and serves its one request. A verb runs through `run_verb`, in a child process.
void serve_link(const RunVerb& run_verb);

/// Sends this machine's own agents, and then each change, until the link or the daemon goes.
void feed_fleet(FrameReader& link);

/// In a verb that another machine called: has that machine show the agent, and returns true.
bool show_to_caller(const std::string& id);

} // namespace roost::remote
