#pragma once

#include "roost/util/environment.h"

namespace roost {

/// `$SHELL`, else `/bin/sh`.
std::string user_shell();

/// The environment that the user's login shell sets up, for what a key starts with no shell behind it.
/// Takes as long as their start-up files do. If the shell gives none, it is our own.
Environment login_environment();

/// What that shell runs to report it.
std::string describe_environment();

} // namespace roost
