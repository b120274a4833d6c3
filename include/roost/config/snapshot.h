#pragma once

#include "roost/config/settings.h"

namespace roost::config {

/// Every key with the value in force, as TOML that roost itself would accept, with secrets masked.
std::string settings_snapshot(const Settings& settings);

/// The text with `***` for what looks like a credential: the value of a name such as `API_KEY` or `--token`, a URL's
/// password, what follows `Bearer`, and tokens with a well-known prefix.
std::string mask_secrets(std::string_view text);

} // namespace roost::config
