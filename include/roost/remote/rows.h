#pragma once

#include "roost/store/view.h"

namespace roost::remote {

/// The most agents that are taken from one host, and the most text of them all.
inline constexpr std::size_t max_rows = 20000;
inline constexpr std::size_t max_rows_size = 64 << 20;

/// The view with its text made printable and cut to a bounded size.
store::AgentView bounded(store::AgentView view);

/// A host's row as this machine lists it. Nothing for one that is malformed, or is not that host's own.
std::optional<store::AgentView> import_row(const std::string& host, const Json& row);

} // namespace roost::remote
