#pragma once

// Work on file content in memory, through libgit2, which is loaded on first use. Safe to call from several threads.

#include "roost/util/text.h"

namespace roost::git {

struct Hunk {
    std::string header; ///< `@@ -1,3 +1,4 @@ context`
    Strings lines;      ///< each starts with ` `, `+`, `-` or `\` and has no newline. Raw bytes: see `printable`
};

std::vector<Hunk> find_hunks(std::string_view before, std::string_view after);

/// Two edits of `base` merged; nothing if they conflict, as binary content always does.
std::optional<std::string> merge_text(std::string_view base, std::string_view ours, std::string_view theirs);

} // namespace roost::git
