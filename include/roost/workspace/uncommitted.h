#pragma once

#include "roost/store/record.h"
#include "roost/workspace/starting_point.h"

namespace roost::workspace {

/// A checkout's staged, unstaged and new files, on their way to a new tree.
/// The checkout is not written to before `clear_source`, so until then a failure has nothing to put back.
class Uncommitted {
public:
    /// Throws if there is nothing to move, or a merge, a rebase or the like is under way.
    Uncommitted(const Source& source, Console& console);

    /// Gives the tree the same changes, staged as they were, and checks the result.
    /// Where its base differs they are merged, and a conflict throws.
    void copy_into(const store::Tree& tree);

    /// Call it after other programs have run in the tree. If they touched the copy, the checkout keeps the original.
    void check_copy(const store::Tree& tree);

    /// Takes them out of the checkout. If it has changed since, or git fails, it warns and leaves them.
    void clear_source(Console& console) const;

    /// What `git status` says of one path.
    struct Change {
        std::string path;
        Strings fields;          ///< of a porcelain v2 line; empty for a file that git does not track
        std::uint64_t stamp = 0; ///< of the file or link; zero if there is none

        bool operator==(const Change&) const = default;
    };

private:
    const Source& m_source;
    std::vector<Change> m_changes;
    std::vector<Change> m_copy; ///< as the tree first had them
    bool m_copy_altered = false;

    bool source_is_unchanged() const;
    void reset_source() const;
};

} // namespace roost::workspace
