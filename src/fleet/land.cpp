#include "roost/fleet/land.h"

#include <algorithm>

#include "roost/config/pending.h"
#include "roost/fleet/check.h"
#include "roost/fleet/checkpoints.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/removal.h"
#include "roost/fleet/turns.h"
#include "roost/git/changes.h"
#include "roost/git/objects.h"
#include "roost/ipc/client.h"
#include "roost/store/events.h"
#include "roost/store/status.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/paths.h"
#include "roost/workspace/advance.h"
#include "roost/workspace/foundation.h"
#include "roost/workspace/rebase.h"
#include "roost/workspace/snapshot.h"
#include "roost/workspace/tree_check.h"

namespace roost::fleet {
namespace {

/// How often a result is made again because the main branch moved during its check.
constexpr int max_attempts = 3;

/// The agent's committed work: what its tree has checked out, or its branch if the tree is gone.
workspace::Snapshot committed_work(const store::Record& record) {
    if (!record.tree || record.shares_tree) {
        throw Error("it has no tree of its own", "Commit its work where it runs: " + show_path(record.dir));
    }
    const store::Tree& tree = *record.tree;
    if (!path_taken(tree.path)) {
        const auto tip = git::Git(record.git_dir).resolve_commit("refs/heads/" + tree.branch);
        if (!tip) {
            throw Error("its tree and its branch are gone", formatted("Try `roost undo {}`.", record.id));
        }
        return {.head = *tip, .branch = tree.branch};
    }
    require_at_rest(record.id);
    if (const std::string paused = workspace::paused_operation(tree.admin_dir); !paused.empty()) {
        throw Error(formatted("a {} is paused in its tree", paused),
                    formatted("Finish or abort it in {}.", show_path(tree.path)));
    }
    // Only the names of uncommitted files are wanted, so none of any size is read.
    const git::ScratchObjects objects(git::Git(tree.path), {record.git_dir / "objects"});
    workspace::Snapshot work = workspace::take_snapshot(objects.git(), tree, {.max_file = 1});
    if (!work.uncommitted.empty()) {
        throw Error("it has " + workspace::name_files(work.uncommitted, "uncommitted file"),
                    formatted("Have it commit them: `roost {} {} 'Commit your work.'`",
                              store::is_finished(store::load_status(record.id).state) ? "resume" : "send", record.id));
    }
    return work;
}

/// The landings in one repository. No other queue runs there while this lives.
class Queue {
public:
    Queue(const store::Record& first, const LandRequest& request, Console& console)
        : m_request(request), m_console(console), m_settings(settings_for(first.project, console)),
          m_git(first.project), m_rules_pending(config::is_pending(first.project, {"check", "main_branch"})) {
        if (request.dry_run && !first.git_dir.empty()) {
            m_git = m_scratch.emplace(m_git, std::vector{first.git_dir / "objects"}).git();
            return;
        }
        const fs::path file = make_private_dir(run_dir() / "locks") / ("land-" + fingerprint(first.git_dir.native()));
        m_lock = FileLock::try_lock(file);
        if (!m_lock) {
            console.note("Waiting for another `roost land` in " + show_path(first.project));
            m_lock.emplace(file);
        }
    }

    Landing land(const store::Record& record) {
        if (m_rules_pending) {
            throw Error("the project's config says how to land, and is not allowed yet",
                        formatted("Read it, then run `roost allow` in {}.", show_path(record.project)));
        }
        const workspace::Snapshot work = committed_work(record);
        for (int attempt = 0; attempt < max_attempts; ++attempt) {
            if (std::optional<Landing> landing = try_once(record, work)) {
                return std::move(*landing);
            }
            m_console.note(formatted("The main branch moved meanwhile, so {} is rebased again.", record.id));
        }
        throw Error("the main branch kept moving during its check", "Land it again.");
    }

private:
    const LandRequest& m_request;
    Console& m_console;
    config::Settings m_settings;
    git::Git m_git;
    bool m_rules_pending;
    std::optional<FileLock> m_lock;
    std::optional<git::ScratchObjects> m_scratch;
    std::string m_imagined_main; ///< in a dry run, where the landings so far would have left it

    git::MainBranch main_branch(const store::Tree& tree) const {
        git::MainBranch main = git::find_main_branch(git::list_refs(m_git), m_settings.main_branch, tree.main_hint);
        main.local = m_imagined_main.empty() ? main.local : m_imagined_main;
        return main;
    }

    /// Nothing if the main branch moved under it.
    std::optional<Landing> try_once(const store::Record& record, const workspace::Snapshot& work) {
        const git::MainBranch main = main_branch(record.tree.value());
        const std::string onto = workspace::find_landing_point(m_git, main, work.head);
        const workspace::Rebased rebased = rebase(record, work, main.name, onto);
        if (rebased.commit.empty()) {
            return conflict(record, main.name, rebased);
        }
        if (rebased.commits == 0) {
            return nothing_new(record, main.name, work);
        }
        refuse_links(record.tree.value(), onto, rebased.commit);
        const std::string what = formatted("{} on {}", count_of(rebased.commits, "commit"), main.name);
        if (m_request.dry_run) {
            m_imagined_main = rebased.commit;
            return Landing{.result = Landing::Result::would_land, .reason = what};
        }
        if (const auto failure = check(record, rebased.commit)) {
            return failed_check(record, main.name, *failure);
        }
        throw_if_interrupted();
        if (!workspace::advance_main(m_git, main, rebased.commit)) {
            return std::nullopt;
        }
        Landing landing{.result = Landing::Result::landed, .reason = what, .commit = rebased.commit};
        finish(record, work, landing);
        return landing;
    }

    workspace::Rebased rebase(const store::Record& record, const workspace::Snapshot& work, const std::string& main,
                              const std::string& onto) const {
        const store::Tree& tree = record.tree.value();
        const auto below = workspace::find_foundation(m_git, tree, work.branch, work.head, onto);
        if (!below.owner.empty() && !m_request.with_base) {
            throw Error(formatted("it builds on {} from {} that {} lacks", count_of(below.commits, "commit"),
                                  below.owner, main),
                        formatted("Land those too with `roost land --with-base {}`, or have it leave them out: "
                                  "git rebase --onto {} {:.10}",
                                  record.id, main, tree.base));
        }
        return workspace::rebase_commits(
            m_git, onto, work.head,
            {.squash = m_request.squash, .sign = !m_request.dry_run, .since = below.landed ? tree.base : ""});
    }

    std::optional<CheckFailure> check(const store::Record& record, const std::string& commit) const {
        if (m_settings.check.empty()) {
            return std::nullopt;
        }
        m_console.note(formatted("Checking {}", record.id));
        return check_commit(m_settings, record, commit, m_console);
    }

    void refuse_links(const store::Tree& tree, const std::string& onto, const std::string& commit) const {
        for (const git::Change& change : tree.links.empty() ? git::Changes{} : git::list_changes(m_git, onto, commit)) {
            if (change.after.mode == "120000" && std::ranges::contains(tree.links, change.after.path)) {
                throw Error(formatted("it committed roost's link {}, which would replace the real one", change.path()),
                            "Have it take the link out of its commits.");
            }
        }
    }

    Landing conflict(const store::Record& record, const std::string& main, const workspace::Rebased& rebased) const {
        const std::string cause = rebased.has_merges ? "has merge commits that a rebase would not reproduce"
                                                     : formatted("conflicts with {} in {}", main,
                                                                 workspace::name_files(rebased.conflicts, "file"));
        Landing landing{.result = Landing::Result::conflict,
                        .reason = "it " + cause,
                        .hint = rebased.has_merges ? formatted("`roost land --squash {}` takes it as it is.", record.id)
                                                   : formatted("Rebase it onto {}, then land it again.", main),
                        .files = rebased.conflicts};
        hand_over(record, landing,
                  formatted("Your branch did not land: it {0}. The branch is as you left it. Rebase it onto the "
                            "local branch {1} (git rebase {1}), resolve any conflicts, and commit.",
                            cause, main));
        return landing;
    }

    Landing failed_check(const store::Record& record, const std::string& main, const CheckFailure& failure) const {
        Landing landing{
            .result = Landing::Result::check_failed, .reason = failure.reason, .hint = "Fix it, then land it again."};
        hand_over(record, landing,
                  formatted("Your branch did not land: once it was rebased onto {1}, {0}. The branch is as you left "
                            "it. Rebase it onto the local branch {1} (git rebase {1}), fix the failure, and commit. "
                            "The log of the check ended:\n{2}",
                            failure.reason, main, failure.output));
        return landing;
    }

    void hand_over(const store::Record& record, Landing& landing, const std::string& turn) const {
        if (m_request.dry_run) {
            return;
        }
        store::append_event(record.id, {.name = "not_landed", .source = "roost", .text = landing.reason});
        try {
            if (record.adopted) {
                send(record.id, turn, m_console); // it may never have had an agent, and none is started for this
            } else {
                resume(record.id, turn, m_console);
            }
            landing.told = true;
            landing.hint = formatted("It has been told. Afterwards: `roost wait {0} && roost land {0}`", record.id);
        } catch (const Error& error) {
            m_console.warn(formatted("{} could not be told: {}", record.id, error.what()));
        }
    }

    Landing nothing_new(const store::Record& record, const std::string& main, const workspace::Snapshot& work) const {
        const bool fresh = work.head == record.tree.value().base;
        Landing landing{.result = Landing::Result::nothing,
                        .reason = fresh ? "it has made no commit" : formatted("it adds nothing to {}", main)};
        if (!fresh && !m_request.dry_run) {
            sweep(record, landing);
        }
        return landing;
    }

    /// The main branch has moved, so whatever fails from here on, the agent has landed.
    void finish(const store::Record& record, const workspace::Snapshot& work, Landing& landing) const {
        try {
            store::append_event(record.id, {.name = "landed", .source = "roost", .text = landing.reason});
            const workspace::Snapshot present = committed_work(record);
            if (present.head != work.head || present.branch != work.branch) {
                throw Error("it has committed more since");
            }
            if (work.head != landing.commit) {
                workspace::advance_agent(record, work.branch, landing.commit);
            }
            ipc::call("tree_changed", {{"id", record.id}});
            sweep(record, landing);
        } catch (const std::exception& error) {
            landing.hint = formatted("It was not swept: {}", error.what());
        }
    }

    void sweep(const store::Record& record, Landing& landing) const {
        await_checkpoints(record.id);
        Strings remarks;
        for (const Removal& row :
             carry_out(plan_removal({.ids = with_guests(record), .fetch = false}, m_console), m_console)) {
            append(remarks, remarks_on(row));
            landing.swept |= row.id == record.id && row.removes_anything();
        }
        landing.hint = join(remarks, "\n");
    }
};

/// An adopted tree and a fork's code land only by name, and inside a repository no other is touched.
std::vector<store::Record> all_with_trees() {
    const auto here = git::find_repository(fs::current_path());
    std::vector<store::Record> records = store::load_records();
    std::erase_if(records, [&](const store::Record& record) {
        return !has_own_tree(record) || record.tree->stranger || !path_taken(record.tree->path) ||
               (here && here->common_dir != record.git_dir);
    });
    std::ranges::stable_sort(records, {}, &store::Record::created);
    return records;
}

/// The agents in their order, but a repository at a time, so that one queue's lock is never held waiting for another.
std::vector<std::vector<store::Record>> by_repository(const std::vector<store::Record>& records) {
    std::vector<std::vector<store::Record>> groups;
    for (const store::Record& record : records) {
        const auto group = std::ranges::find(groups, record.git_dir, [](const auto& all) { return all[0].git_dir; });
        (group != groups.end() ? *group : groups.emplace_back()).push_back(record);
    }
    return groups;
}

Landing land_one(Queue& queue, const store::Record& record) {
    Landing landing;
    try {
        landing = queue.land(record);
    } catch (const Error& error) {
        landing = {.result = error.code() == Exit::blocked ? Landing::Result::busy : Landing::Result::refused,
                   .reason = interrupted() ? "interrupted" : error.what(),
                   .hint = error.hint()};
    }
    landing.id = record.id;
    return landing;
}

} // namespace

void land(const LandRequest& request, const std::function<void(const Landing&)>& report, Console& console) {
    std::vector<store::Record> named;
    std::ranges::transform(request.ids, std::back_inserter(named), store::load_record);
    for (const auto& records : by_repository(request.all ? all_with_trees() : named)) {
        Queue queue(records[0], request, console);
        const InterruptGuard guard;
        for (const store::Record& record : records) {
            report(land_one(queue, record));
            throw_if_interrupted();
        }
    }
}

} // namespace roost::fleet
