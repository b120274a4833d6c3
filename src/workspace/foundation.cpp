#include "roost/workspace/foundation.h"

#include <algorithm>

#include "roost/workspace/commit_graph.h"
#include "roost/workspace/landed.h"
#include "roost/workspace/tree_plan.h"

namespace roost::workspace {
namespace {

/// A branch, here or on a remote, that holds the commit and is neither an agent's nor called `except`.
std::string users_branch_with(const git::Git& git, const std::string& commit, const std::string& except) {
    for (const std::string& name : split(git.output({"for-each-ref", "--format=%(refname:lstrip=2)", "--contains",
                                                     commit, "refs/heads/", "refs/remotes/"}),
                                         '\n')) {
        if (!("/" + name).contains("/" + branch_for("")) && !("/" + name).ends_with("/" + except)) {
            return name;
        }
    }
    return {};
}

bool was_at(const git::Git& git, const std::string& branch, const std::string& commit) {
    const std::string ref = "refs/heads/" + branch;
    return std::ranges::count(read_reflogs(git, {ref})[ref], commit, &LogEntry::commit) > 0;
}

} // namespace

Foundation find_foundation(const git::Git& git, const store::Tree& tree, const std::string& branch,
                           const std::string& tip, const std::string& onto) {
    // On a branch that the user named, what was there already is part of the work.
    if (tree.base == onto || !tree.branch.starts_with(branch_for(""))) {
        return {};
    }
    const CommitGraph own(git, {tip}, {onto});
    const Strings below = own.reach(tree.base);
    if (below.empty()) {
        return {};
    }
    Foundation found{.commits = below.size()};
    if (const Strings& fork = own.parents(below.back()); !fork.empty()) {
        found.landed = bool(find_landed(git, {.local = onto}, {{tree.branch, tree.base, fork[0]}})[0]);
    }
    found.owner = found.landed ? "" : users_branch_with(git, below.back(), branch);
    if (!found.landed && found.owner.empty() && !tree.main_hint.empty() && was_at(git, tree.main_hint, tree.base)) {
        found.owner = tree.main_hint; // amended or dropped since
    }
    return found;
}

} // namespace roost::workspace
