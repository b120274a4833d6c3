#include "roost/workspace/rebase.h"

#include <algorithm>
#include <set>

#include "roost/util/error.h"
#include "roost/util/interrupt.h"
#include "roost/workspace/commit_graph.h"
#include "roost/workspace/replay.h"

namespace roost::workspace {
namespace {

struct Commit {
    std::string id;
    std::string tree;
    Strings parents;
    std::string author;
    std::string email;
    std::string date;
    std::string message;
};

/// The commits that only `tip` has, parents first.
std::vector<Commit> own_commits(const git::Git& git, const std::string& onto, const std::string& tip) {
    const Strings fields = split(
        git.output({"rev-list", "--reverse", "--topo-order", "--no-commit-header", "--encoding=UTF-8", "--date=raw",
                    "--format=%H%x00%T%x00%P%x00%an%x00%ae%x00%ad%x00%B%x00", tip, "^" + onto, "--"}),
        '\0');
    std::vector<Commit> commits;
    for (std::size_t at = 0; at + 7 <= fields.size(); at += 7) {
        commits.push_back({std::string(trim(fields[at])), fields[at + 1], split(fields[at + 2], ' '), fields[at + 3],
                           fields[at + 4], fields[at + 5], fields[at + 6]});
    }
    return commits;
}

struct Merge {
    std::string tree; ///< empty after a conflict
    Strings conflicts;
};

Merge merge(const git::Git& git, const std::string& ours, const std::string& theirs) {
    const Outcome outcome = git.attempt({"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z",
                                         "--allow-unrelated-histories", ours, theirs});
    const Strings fields = split(outcome.out, '\0');
    if (outcome.status > 1 || fields.empty()) {
        throw Error("git cannot merge its commits: " + outcome.reason());
    }
    return {outcome.ok() ? fields[0] : "", {fields.begin() + 1, fields.end()}};
}

class Rebase {
public:
    Rebase(const git::Git& git, const std::string& onto, bool sign)
        : m_git(git), m_sign(sign && trim(git.attempt({"config", "--bool", "commit.gpgSign"}).out) == "true"),
          m_result{.commit = onto}, m_tree(git.line({"rev-parse", onto + "^{tree}"})) {}

    const Rebased& result() const { return m_result; }
    const std::string& tree() const { return m_tree; }

    /// Adds a commit with this tree and the author and message of `like`, unless it would change nothing.
    void add(const std::string& tree, const Commit& like) {
        if (tree != m_tree) {
            advance(write(tree, {m_result.commit}, like, m_sign), tree);
        }
    }

    /// Our files on top of `bases` make those the base of the merge.
    Merge merge_since(const Strings& bases, const Commit& commit) const {
        return merge(m_git, write(m_tree, bases, commit, false), commit.id);
    }

    /// False after a conflict.
    bool pick(const Commit& commit) {
        if (commit.parents == Strings{m_result.commit}) {
            advance(commit.id, commit.tree);
            return true;
        }
        const Merge merged = merge_since(commit.parents, commit);
        if (merged.tree.empty()) {
            m_result = {.conflicts = merged.conflicts};
            return false;
        }
        add(merged.tree, commit);
        return true;
    }

private:
    const git::Git& m_git;
    bool m_sign;
    Rebased m_result;
    std::string m_tree;

    void advance(const std::string& commit, const std::string& tree) {
        m_result = {.commit = commit, .commits = m_result.commits + 1};
        m_tree = tree;
    }

    std::string write(const std::string& tree, const Strings& parents, const Commit& like, bool sign) const {
        Strings args{"-c", "i18n.commitEncoding=UTF-8", "commit-tree", sign ? "--gpg-sign" : "--no-gpg-sign", tree};
        for (const std::string& parent : parents) {
            append(args, {"-p", parent});
        }
        return m_git.with_env("GIT_AUTHOR_NAME", like.author)
            .with_env("GIT_AUTHOR_EMAIL", like.email)
            .with_env("GIT_AUTHOR_DATE", "@" + like.date)
            .line(args, like.message);
    }
};

bool is_merge(const Commit& commit) {
    return commit.parents.size() > 1;
}

/// The first commit, with the messages of the others listed under its own.
Commit squashed(std::vector<Commit> commits) {
    if (!std::ranges::all_of(commits, is_merge)) {
        std::erase_if(commits, is_merge);
    }
    Commit all = commits.front();
    all.message = std::string(trim(all.message)) + "\n";
    for (std::size_t i = 1; i < commits.size(); ++i) {
        all.message += "\n* " + std::string(trim(commits[i].message)) + "\n";
    }
    return all;
}

/// Those of the commits whose very change `onto` has made since it parted from `tip`. git's own test for that overlooks
/// whitespace.
std::set<std::string> copied_commits(const git::Git& git, const std::vector<Commit>& commits, const std::string& onto,
                                     const std::string& tip) {
    std::vector<Step> own;
    for (const Commit& commit : commits) {
        if (commit.parents.size() == 1) {
            own.push_back({commit.parents[0], commit.id});
        }
    }
    const CommitGraph theirs(git, {onto}, {tip});
    std::set<std::string> copied;
    std::set<std::string> used; // a change made twice needs two copies
    auto replays = find_replays(git, own, steps_of(theirs, theirs.reach(onto)));
    for (const Step& step : own) {
        if (std::ranges::any_of(replays[step].made_by, [&](const auto& copy) { return used.insert(copy).second; })) {
            copied.insert(step.to);
        }
    }
    return copied;
}

/// Leaves out merges, as git does.
void replay(Rebase& rebase, const std::vector<Commit>& commits, const std::set<std::string>& copied) {
    for (const Commit& commit : commits) {
        throw_if_interrupted();
        if (!is_merge(commit) && !copied.contains(commit.id) && !rebase.pick(commit)) {
            return;
        }
    }
}

} // namespace

Rebased rebase_commits(const git::Git& git, const std::string& onto, const std::string& tip,
                       const RebaseOptions& options) {
    std::vector<Commit> commits = own_commits(git, onto, tip);
    const bool has_merges = std::ranges::any_of(commits, is_merge);
    // A merge may have brought in commits of `onto`, which would then look like the work's own.
    const bool cut = !options.since.empty() && !has_merges;
    if (cut) {
        commits = own_commits(git, options.since, tip);
    }
    Rebase rebase(git, onto, options.sign);
    const Merge whole = commits.empty() ? Merge{rebase.tree()}
                        : cut           ? rebase.merge_since({options.since}, commits.back())
                                        : merge(git, onto, tip);
    if (whole.tree == rebase.tree()) {
        return rebase.result();
    }
    const bool on_top =
        std::ranges::any_of(commits, [&](const Commit& own) { return std::ranges::contains(own.parents, onto); });
    if (on_top && (!options.squash || commits.size() == 1)) {
        return {.commit = tip, .commits = commits.size()};
    }
    if (options.squash && !whole.tree.empty()) {
        rebase.add(whole.tree, squashed(commits));
        return rebase.result();
    }
    if (whole.tree.empty() && (options.squash || has_merges)) {
        return {.conflicts = whole.conflicts};
    }
    replay(rebase, commits, copied_commits(git, commits, onto, tip));
    if (has_merges && (rebase.result().commit.empty() || rebase.tree() != whole.tree)) {
        return {.has_merges = true};
    }
    return rebase.result();
}

} // namespace roost::workspace
