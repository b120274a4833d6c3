#pragma once

#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"

namespace roost::cli {

/// The whole ids of `[ID...]`, all looked up before any is acted on. With none, the calling agent.
Strings ids_or_caller(const Arguments& arguments);

/// What `--dir`, `--project` and `--group` ask for; nothing if none was given.
std::optional<fleet::Filter> filter_of(const Arguments& arguments);

} // namespace roost::cli
