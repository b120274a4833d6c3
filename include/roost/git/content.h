#pragma once

// Work on file content in memory, through libgit2, which is loaded on first use. Safe to call from several threads.

#include "roost/util/text.h"

namespace roost::git {

struct Hunk {
    std::string header; ///< `@@ -1,3 +1,4 @@ context`
    Strings lines;      ///< each starts with ` `, `+`, `-` or `\` and has no newline. Raw bytes: see `printable`
};

std::vector<Hunk> find_hunks(std::string_view before, std::string_view after);

/// Whether two edits of `base` merge without a conflict. Binary content never does.
bool merges_cleanly(std::string_view base, std::string_view ours, std::string_view theirs);

} // namespace roost::git
