#include "roost/fleet/diff.h"

#include <algorithm>

#include "roost/config/settings.h"
#include "roost/fleet/checkpoints.h"
#include "roost/git/objects.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/checkpoint.h"
#include "roost/workspace/history.h"

namespace roost::fleet {
namespace {

/// An agent that has no tree of its own is shown with what is uncommitted in the checkout that it runs in.
store::Tree tree_of(const store::Record& record) {
    if (record.tree) {
        return *record.tree;
    }
    const auto repository = path_taken(record.dir) ? git::find_repository(record.dir) : std::nullopt;
    if (!repository || repository->checkout.empty() || record.git_dir.empty()) {
        throw Error(formatted("{} has no diff: {} is not in a git checkout", record.id, show_path(record.dir)),
                    formatted("See what it did with `roost logs {}`.", record.id));
    }
    return {.path = repository->checkout};
}

/// The two sides of a diff, and a git that can read both.
class Comparison {
public:
    explicit Comparison(const DiffRequest& request)
        : m_record(store::load_record(request.id)), m_tree(tree_of(m_record)), m_present(path_taken(m_tree.path)),
          m_objects(git::Git(m_present ? m_tree.path : m_record.git_dir),
                    {m_record.git_dir / "objects", workspace::record_objects(request.id)}) {
        const Strings skipped = request.turn ? choose_turn(*request.turn) : choose_all(request.from);
        if (request.on_skipped) {
            std::ranges::for_each(skipped, request.on_skipped);
        }
    }

    const git::Git& git() const { return m_objects.git(); }

    std::string from;
    std::string to;

private:
    store::Record m_record;
    store::Tree m_tree;
    bool m_present;
    git::ScratchObjects m_objects;

    Strings choose_turn(std::int64_t turn) {
        const store::Checkpoint checkpoint = find_checkpoint(m_record.id, turn);
        from = checkpoint.previous;
        to = checkpoint.tree;
        return checkpoint.skipped;
    }

    Strings choose_all(const std::string& revision) {
        const std::string ref = m_present ? "HEAD" : "refs/heads/" + m_tree.branch;
        const workspace::Snapshot snapshot = m_present ? workspace::take_snapshot(git(), m_tree) : branch_as_left(ref);
        to = snapshot.tree;
        if (!revision.empty()) {
            from = resolve(revision);
        } else if (m_record.tree) {
            const std::string main_branch = config::load_settings(m_record.project).main_branch;
            from = workspace::find_work_start(git(), m_tree, main_branch, snapshot.head, ref);
        } else {
            from = snapshot.head;
        }
        return snapshot.skipped;
    }

    workspace::Snapshot branch_as_left(const std::string& ref) const {
        const auto tip = git().resolve_commit(ref);
        if (!tip) {
            throw Error(formatted("{} has no diff: its tree and its branch are gone", m_record.id),
                        formatted("`roost checkpoints {0}` lists its turns, and `roost undo {0}` may bring it back.",
                                  m_record.id));
        }
        return {.head = *tip, .tree = *tip};
    }

    std::string resolve(const std::string& revision) const {
        if (auto commit = git().resolve_commit(revision)) {
            return std::move(*commit);
        }
        throw Error(formatted("{} names no commit in {}", revision, show_path(m_record.project)),
                    "Give --from a branch, a tag or a commit.");
    }
};

} // namespace

git::Changes diff_stat(const DiffRequest& request) {
    const Comparison sides(request);
    return git::count_changes(sides.git(), sides.from, sides.to);
}

std::string diff_patch(const DiffRequest& request, bool binary) {
    const Comparison sides(request);
    return git::make_patch(sides.git(), sides.from, sides.to, binary);
}

} // namespace roost::fleet
