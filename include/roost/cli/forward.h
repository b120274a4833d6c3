#pragma once

#include "roost/remote/host.h"

namespace roost::cli {

/// Runs a verb on a host as if it ran here: with our input, output, terminal and Ctrl-C. Returns its exit code.
/// `named_by_id` says that the user wrote `HOST:ID`, so that `status --json` names the agent as `ls` does.
int forward(const remote::Host& host, Strings words, bool named_by_id);

} // namespace roost::cli
