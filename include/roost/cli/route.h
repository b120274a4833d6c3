#pragma once

#include <optional>

#include "roost/util/text.h"

namespace roost::cli {

/// Runs a command line on another host if `--host`, a `HOST:ID` or the `host` key asks for that, and returns its exit
/// code. Otherwise returns nothing, and leaves `words` as this machine should run them.
std::optional<int> route_to_host(Strings& words);

} // namespace roost::cli
