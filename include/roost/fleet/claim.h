#pragma once

#include "roost/store/record.h"
#include "roost/util/console.h"
#include "roost/workspace/tree_plan.h"

namespace roost::fleet {

/// The sole right to start an agent under one id, with a journal of what that start is making.
/// End it with `keep` or `undo`. If the process dies first, `settle_abandoned_starts` does one of them.
class Claim {
public:
    /// `stem`, `stem-2`, ...: the first that has no record and that `usable` accepts.
    static Claim fresh(const std::string& stem, const std::function<bool(const std::string&)>& usable);

    /// Exactly this id, whether or not it has a record. Throws if another command is starting it.
    static Claim exact(const std::string& id);

    const std::string& id() const { return m_id; }

    /// Call it before making the record's tree, and again when more has been put there.
    void note_tree(const store::Record& record, workspace::Present present) const;

    /// Saves the record, setting aside that of an earlier agent of the same name.
    void publish(const store::Record& record) const;

    /// The earlier agent's files go below `earlier/` in the new record's folder.
    void keep() const;

    /// Removes the record, and what was made of the tree, and puts the earlier record back.
    void undo() const;

    /// `undo` for the tree alone.
    void undo_tree() const;

private:
    Claim(std::string id, FileLock lock) : m_id(std::move(id)), m_lock(std::move(lock)) {}
    static std::optional<Claim> take(const std::string& id);
    void settle(Console& console) const;
    void release() const;

    std::string m_id;
    FileLock m_lock;

    friend void settle_abandoned_starts(Console& console);
};

/// Cleans up after each start whose process was killed. A tree that was worked in since becomes a stopped agent's.
void settle_abandoned_starts(Console& console);

/// The ids that are claimed now, or were by a process that died.
Strings claimed_ids();

} // namespace roost::fleet
