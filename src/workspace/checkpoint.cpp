#include "roost/workspace/checkpoint.h"

#include "roost/git/changes.h"
#include "roost/git/objects.h"
#include "roost/workspace/history.h"

namespace roost::workspace {
namespace {

using Checkpoints = std::vector<store::Checkpoint>;

bool holds(const store::Checkpoint& checkpoint, const Snapshot& snapshot) {
    return !checkpoint.commit.empty() && checkpoint.head == snapshot.head && checkpoint.tree == snapshot.tree &&
           checkpoint.staged == snapshot.staged;
}

store::Checkpoint append_to(const std::string& id, Checkpoints list, store::Checkpoint checkpoint) {
    const std::int64_t first = checkpoint.kind == "start" ? 0 : 1;
    checkpoint.turn = list.empty() ? first : list.back().turn + 1;
    list.push_back(checkpoint);
    store::save_checkpoints(id, list);
    return checkpoint;
}

} // namespace

fs::path record_objects(const std::string& id) {
    return store::record_dir(id) / "objects";
}

RecordStore::RecordStore(const store::Record& record)
    : m_record(record), m_tree(record.tree.value()), m_lock(store::record_dir(record.id) / ".objects.lock"),
      m_git(git::with_objects(git::Git(m_tree.path), record_objects(record.id), {record.git_dir / "objects"})) {
    // One level at a time: a record that went to the trash meanwhile must not come back as an empty folder.
    fs::create_directory(record_objects(record.id));
    fs::create_directory(record_objects(record.id) / "pack");
}

Snapshot RecordStore::snapshot(const config::Settings& settings, const fs::path& index) const {
    return take_snapshot(m_git, m_tree, {.max_file = settings.checkpoint_max_file.bytes, .index = index});
}

void RecordStore::pack(const std::string& commit, const Checkpoints& earlier, const std::string& main_branch) const {
    git::MainBranch main = git::find_main_branch(git::list_refs(m_git), main_branch, m_tree.main_hint);
    if (main.name == m_tree.branch) {
        main.local.clear();
    }
    Strings wanted{commit};
    Strings held = main_tips(main).empty() ? Strings{m_tree.base} : main_tips(main);
    if (!earlier.empty() && earlier.back().commit.empty()) {
        wanted.push_back(earlier.back().head);
    } else if (!earlier.empty()) {
        append(held, {earlier.back().commit, earlier.back().tree});
    }
    m_git.output({"pack-objects", "--quiet", "--revs", "--delta-base-offset", "--missing=allow-any",
                  record_objects(m_record.id) / "pack/pack"},
                 git::terminated(wanted, '\n') + "--not\n" + git::terminated(held, '\n'));
    m_git.output({"prune-packed", "--quiet"});
}

store::Checkpoint RecordStore::save(const Snapshot& snapshot, store::Checkpoint checkpoint,
                                    const std::string& main_branch) const {
    const Checkpoints earlier = store::load_checkpoints(m_record.id);
    if (!earlier.empty() && holds(earlier.back(), snapshot)) {
        checkpoint.commit = earlier.back().commit;
    } else {
        checkpoint.commit = commit_snapshot(m_git, snapshot, "Checkpoint");
        pack(checkpoint.commit, earlier, main_branch);
    }
    checkpoint.head = snapshot.head;
    checkpoint.branch = snapshot.branch;
    checkpoint.tree = snapshot.tree;
    checkpoint.staged = snapshot.staged;
    checkpoint.skipped = snapshot.skipped;
    checkpoint.previous = earlier.empty() ? snapshot.head : store::last_known(earlier).tree;
    if (checkpoint.previous != checkpoint.tree) {
        const git::Changes changes = git::count_changes(m_git, checkpoint.previous, checkpoint.tree);
        const git::LineCounts lines = git::total_lines(changes);
        checkpoint.files = std::ssize(changes);
        checkpoint.added = lines.added;
        checkpoint.removed = lines.removed;
    }
    return append_to(m_record.id, earlier, std::move(checkpoint));
}

void RecordStore::save_untouched(store::Checkpoint checkpoint) const {
    checkpoint.head = checkpoint.tree = checkpoint.previous = m_tree.base;
    checkpoint.branch = m_tree.branch;
    append_to(m_record.id, store::load_checkpoints(m_record.id), std::move(checkpoint));
}

void RecordStore::give_back(const store::Checkpoint& checkpoint, const std::string& present_head) const {
    if (!checkpoint.commit.empty()) {
        // `--local` leaves out what the repository has.
        const std::string objects = m_git.output({"pack-objects", "--quiet", "--revs", "--local", "--stdout",
                                                  "--no-use-bitmap-index", "--missing=allow-any"},
                                                 checkpoint.commit + "\n^" + present_head + "\n");
        git::Git(m_tree.path).output({"unpack-objects", "-q"}, objects);
    }
}

} // namespace roost::workspace
