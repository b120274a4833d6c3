#pragma once

#include "roost/git/changes.h"
#include "roost/store/record.h"

namespace roost::workspace {

/// All the work in a tree since its base, committed or not.
struct Harvest {
    std::string commit; ///< holds the tree's files, on top of its head; removal gives it a saved ref
    std::string patch;  ///< shown to turn the base into those files, less roost's links
    git::Changes changes;
    Strings left_out; ///< nested repositories, which neither the commit nor the patch holds
};

/// Changes neither the tree nor its branch. Throws if the patch would not apply.
Harvest harvest(const store::Record& record);

} // namespace roost::workspace
