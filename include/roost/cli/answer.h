#pragma once

#include "roost/cli/verb.h"

namespace roost::cli {

/// Waits for the agent's turn, and prints its answer or its question. A question is `Exit::blocked`.
Exit print_result(const std::string& id, Duration timeout, bool json);

} // namespace roost::cli
