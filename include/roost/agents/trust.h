#pragma once

#include "roost/config/adapter.h"
#include "roost/store/record.h"

namespace roost::agents {

/// Whether `trust = true` covers this agent: roost cut its tree, from the user's own code.
bool may_trust(const config::Settings& settings, const store::Record& record);

/// Enters the tree in the program's own list, if it has no argument that trusts a folder for one launch.
void grant_trust(const config::Adapter& adapter, const store::Record& record);

/// Whether the program's own list trusts `dir`, a folder of the repository `project` (empty outside one).
/// True for a program that never asks.
bool is_trusted(const config::Adapter& adapter, const fs::path& dir, const fs::path& project);

/// Takes back whatever `trust = true` wrote into an agent program's own files for this record's tree. Never throws.
/// Call it when the tree goes.
void forget_trust(const store::Record& record);

} // namespace roost::agents
