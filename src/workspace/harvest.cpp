#include "roost/workspace/harvest.h"

#include "roost/util/error.h"
#include "roost/workspace/snapshot.h"

namespace roost::workspace {
namespace {

/// The tree object that comes of running a git command on an index that holds `start`.
std::string edited(const git::Git& git, const std::string& start, const Strings& edit, const std::string& input) {
    const ScratchFile index;
    const git::Git scratch = git.with_env("GIT_INDEX_FILE", index.path());
    scratch.output({"read-tree", start});
    scratch.output(edit, input);
    return scratch.line({"write-tree"});
}

/// An agent that runs `git add -A` can commit a link, since a pattern such as `node_modules/` matches only a folder.
std::string without_links(const git::Git& git, const store::Tree& tree, const std::string& files) {
    std::string paths;
    for (const git::Change& change : git::list_changes(git, tree.base, files)) {
        if (!change.before.exists() && change.after.mode == "120000" &&
            std::ranges::contains(tree.links, change.path())) {
            paths += change.path() + '\0';
        }
    }
    return paths.empty() ? files : edited(git, files, {"update-index", "--force-remove", "-z", "--stdin"}, paths);
}

} // namespace

Harvest harvest(const store::Record& record) {
    const store::Tree& tree = record.tree.value();
    const git::Git git(tree.path);
    const Snapshot snapshot = take_snapshot(git, tree);
    const std::string files = without_links(git, tree, snapshot.tree);
    Harvest result{.commit = commit_snapshot(git, snapshot, "Save the work of " + record.id),
                   .patch = git::make_patch(git, tree.base, files),
                   .changes = git::count_changes(git, tree.base, files),
                   .left_out = snapshot.skipped};
    if (edited(git, tree.base, {"apply", "--cached", "--allow-empty", "--whitespace=nowarn"}, result.patch) != files) {
        throw Error("its patch does not rebuild its files");
    }
    return result;
}

} // namespace roost::workspace
