#pragma once

// How an agent's facts look, wherever they are shown. Each has a shape or a word as well as a colour.

#include "roost/store/view.h"
#include "roost/ui/style.h"

namespace roost::ui {

using Agent = store::AgentView;

Span state_glyph(store::State state);

/// `#12`, with a mark for how it stands.
Span request_badge(const store::RequestInsight& request);

/// `+12 −3`; empty if both are zero.
Line line_counts(std::int64_t added, std::int64_t removed);

/// Its project's folder name, or its own folder's, after `HOST:` if it has one.
std::string project_name(const Agent& agent);

/// Its id as its own host knows it.
std::string bare_id(const Agent& agent);

/// Its branch, unless that only repeats its id.
std::string odd_branch(const Agent& agent);

/// What it is doing, on one line.
Span activity(const Agent& agent, int width);

} // namespace roost::ui
