#pragma once

// Work on file content in memory, through libgit2, which is loaded on first use. Safe to call from several threads.

#include "roost/util/text.h"

namespace roost::git {

/// Two edits of `base` merged; nothing if they conflict, as binary content always does.
std::optional<std::string> merge_text(std::string_view base, std::string_view ours, std::string_view theirs);

} // namespace roost::git
