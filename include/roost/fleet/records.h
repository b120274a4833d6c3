#pragma once

#include "roost/store/record.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// Brings `conversation.json`, `session.log`, the closing figures and the mirror up to date, reading only what is new.
/// Does nothing if the record is gone. Any process may call it at any time, except the daemon.
void refresh_record(const std::string& id);

/// The same for each, with a warning in place of an exception. Returns whether all went well.
bool refresh_records(const Strings& ids, Console& console);

/// What the agent's pane has printed: from tmux while it is live, afterwards from `agent.log`.
std::string pane_output(const std::string& id);

/// Copies what changed in the record to `.roost/sessions/` in its main checkout.
void mirror_record(const store::Record& record);

/// Moves to the trash the records that are past `retention_days` and have neither a tree nor an unlanded branch left.
void expire_records(Console& console);

} // namespace roost::fleet
