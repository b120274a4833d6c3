#pragma once

#include "roost/store/events.h"

namespace roost::store {

/// `session.log`: an agent's history for people, with the output of its hooks.
fs::path session_log_file(const std::string& id);

/// `.progress.json`: how far the files that are made from an agent's events and transcript have got. Each refresh
/// writes it last.
fs::path progress_file(const std::string& id);

/// One line of `session.log`, ended.
std::string session_log_line(Time time, std::string_view text);

/// What an event says beyond its name, on one line: `idle: it reported idle` for a change of state.
std::string event_detail(const Event& event);

} // namespace roost::store
