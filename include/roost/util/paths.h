#pragma once

#include "roost/util/files.h"

namespace roost {

fs::path home_dir();

/// `$XDG_CONFIG_HOME/roost`, and likewise below. None of these makes the folder.
fs::path config_dir();
fs::path state_dir();
fs::path data_dir();

/// The daemon's socket, locks and scratch files: `run/` in the state folder.
fs::path run_dir();

/// Expands a leading `~/`.
fs::path expand_home(std::string_view path);

/// The path for people, with `~` for the home folder.
std::string show_path(const fs::path& path);

} // namespace roost
