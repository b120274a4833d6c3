#pragma once

#include "roost/util/text.h"

namespace roost::cli {

/// Runs a command line, less the program's name. Reports any error and returns the exit code.
int dispatch(Strings words);

} // namespace roost::cli
