#pragma once

#include "roost/util/files.h"

namespace roost::cli {

/// Shows a patch at the terminal: on the stdin of the shell command `viewer`, run in `dir`, or if that is empty in the
/// pager. Control characters in it are spelled out.
void show_patch(const std::string& patch, const std::string& viewer, const fs::path& dir = {});

} // namespace roost::cli
