#pragma once

#include <map>
#include <string>

#include "roost/util/text.h"

namespace roost {

using Environment = std::map<std::string, std::string>;

Environment current_environment();
void replace_environment(const Environment& environment);

/// The variable's value; empty if it is unset.
std::string env(const char* name);

/// To and from `NAME=value` entries.
Strings to_entries(const Environment& environment);
Environment from_entries(const Strings& entries);

/// Only what tmux, git, ssh, the forge tools and notices need to find their settings. Holds no token or API key.
Environment minimal_environment();

} // namespace roost
