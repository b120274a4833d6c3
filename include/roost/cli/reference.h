#pragma once

// The manual's reference pages, from the same tables as `--help` and the config parser.

#include <string>

namespace roost::cli {

/// `docs/commands.md` and `docs/config.md`.
std::string commands_page();
std::string config_page();

/// `roost.1`, in roff.
std::string man_page();

} // namespace roost::cli
