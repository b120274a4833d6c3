#pragma once

// An agent's record folder has git objects of its own. No ref names them, so they stay out of the repository's logs,
// pushes and garbage collection, and they go wherever the record goes.

#include "roost/config/settings.h"
#include "roost/store/checkpoints.h"
#include "roost/workspace/snapshot.h"

namespace roost::workspace {

fs::path record_objects(const std::string& id);

/// The right to add to those objects, for as long as this lives.
class RecordStore {
public:
    /// The record has a tree. Throws if its folder is gone.
    explicit RecordStore(const store::Record& record);

    /// Runs in the tree, writes to the record's objects, and reads the repository's too.
    const git::Git& git() const { return m_git; }

    /// The tree now, less the files over `checkpoint_max_file`. `index` is as in `SnapshotOptions`.
    Snapshot snapshot(const config::Settings& settings, const fs::path& index = {}) const;

    /// Appends the snapshot as the next checkpoint, with every object of it that the main branch lacks, so that
    /// rewriting the agent's branch cannot take any away. `checkpoint` brings what a snapshot does not tell.
    store::Checkpoint save(const Snapshot& snapshot, store::Checkpoint checkpoint,
                           const std::string& main_branch) const;

    /// Appends a checkpoint of the tree's base as it was checked out. Runs no git.
    void save_untouched(store::Checkpoint checkpoint) const;

    /// Copies into the repository what it lacks of the checkpoint's commits and staged files.
    void give_back(const store::Checkpoint& checkpoint, const std::string& present_head) const;

private:
    const store::Record& m_record;
    const store::Tree& m_tree;
    FileLock m_lock;
    git::Git m_git;

    void pack(const std::string& commit, const std::vector<store::Checkpoint>& earlier,
              const std::string& main_branch) const;
};

} // namespace roost::workspace
