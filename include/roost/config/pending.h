#pragma once

#include "roost/util/files.h"
#include "roost/util/text.h"

namespace roost::config {

/// Whether the project's config may set one of these keys, but is ignored until `roost allow`.
/// What cannot be taken back must not go ahead on the defaults meanwhile.
bool is_pending(const fs::path& project, const Strings& keys);

} // namespace roost::config
