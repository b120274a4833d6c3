#pragma once

#include "roost/util/files.h"

namespace roost::store {

/// Notes a main checkout, so that its name is known after its agents are gone.
void remember_project(const fs::path& project);

/// Those that are still there.
std::vector<fs::path> known_projects();

} // namespace roost::store
