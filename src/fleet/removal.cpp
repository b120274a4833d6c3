#include "roost/fleet/removal.h"

#include "roost/agents/trust.h"
#include "roost/fleet/checkpoints.h"
#include "roost/fleet/hooks.h"
#include "roost/fleet/limits.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/records.h"
#include "roost/fleet/removal_survey.h"
#include "roost/fleet/trash.h"
#include "roost/ipc/client.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"
#include "roost/workspace/discard.h"

namespace roost::fleet {

struct RemovalPlan::Evidence {
    std::vector<RemovalSurvey> surveys;
};

namespace {

using Kind = RemovalRequest::Kind;
using Views = std::vector<store::AgentView>;

/// How many things that mostly wait are done at once.
constexpr std::size_t waiting_threads = 64;

Views local_agents() {
    Views agents = ipc::list_agents();
    std::erase_if(agents, [](const store::AgentView& agent) { return !agent.host.empty(); });
    return agents;
}

void pass_on_warnings(RemovalSurvey& survey, Console& console) {
    for (const std::string& warning : std::exchange(survey.warnings, {})) {
        console.warn(warning);
    }
}

std::optional<store::Record> readable_record(const std::string& id, Console& console) {
    try {
        return store::find_record(id);
    } catch (const Error& error) {
        console.warn(
            formatted("passing over {0}: {1}. `roost stop {0} --delete` removes that record", id, error.what()));
        return std::nullopt;
    }
}

std::vector<RemovalSurvey> gather(const RemovalRequest& request, const Views& everyone, Console& console) {
    const std::set<std::string> wanted(request.ids.begin(), request.ids.end());
    std::vector<RemovalSurvey> surveys;
    std::map<fs::path, std::size_t> by_repository;
    for (const store::AgentView& view : everyone) {
        if (wanted.empty() ? request.kind == Kind::stop : !wanted.contains(view.id)) {
            continue;
        }
        const std::string reason = request.kind != Kind::stop && view.id == calling_agent()
                                       ? "it is the agent that asks"
                                       : reason_to_pass_over(request, view);
        if (!reason.empty() && (!wanted.empty() || (request.kind == Kind::clear && store::is_finished(view.state)))) {
            console.note(formatted("passing over {}: {}", view.id, reason));
        }
        const bool may_land = request.kind != Kind::sweep || !view.worktree.empty();
        if (auto record = reason.empty() && may_land ? readable_record(view.id, console) : std::nullopt) {
            const auto [place, is_new] = by_repository.emplace(record->git_dir, surveys.size());
            if (is_new) {
                surveys.emplace_back(request, record->project, record->git_dir, settings_for(record->project, console));
            }
            const int pid = store::is_live(view.state) ? store::load_status(view.id).place.pid : 0;
            surveys[place->second].agents.push_back({.record = std::move(*record), .view = view, .pid = pid});
        }
    }
    return surveys;
}

/// The agent's own pane goes down with it, so a process outside that pane does the work.
void stop_self(const Removal& planned) {
    Command command{.argv = {platform::executable(), "stop", planned.id, "--worktree", "keep", "--branch",
                             planned.branch == Fate::removed ? "delete" : "keep"},
                    .environment = current_environment()};
    append(command.argv, planned.record == Fate::removed ? Strings{"--delete"} : Strings{});
    command.environment->erase("ROOST_ID");
    spawn_detached(command);
}

/// If it is busy or watched after all, or has taken a turn since the plan, it stays; the next look then finds it live.
void end_if_still_idle(const store::AgentView& agent) {
    try {
        if (!store::load_record(agent.id).pinned && store::load_status(agent.id).turns <= agent.turns) {
            ipc::close(agent.id, {.only_if_idle = true, .unless_watched = true});
        }
    } catch (const Error&) {
    }
}

/// One run of `carry_out`. Its rows start as the plan's, and only ever lose removals.
class Remover {
public:
    Remover(const RemovalPlan& plan, Console& console)
        : m_request(plan.request), m_surveys(plan.evidence->surveys), m_console(console) {
        for (const Removal& row : plan.rows) {
            m_rows[row.id] = row;
        }
        for (RemovalSurvey& survey : m_surveys) {
            std::erase_if(survey.agents, [&](const RemovalFacts& facts) {
                const auto row = m_rows.find(facts.record.id);
                return row == m_rows.end() || facts.record.id == calling_agent() ||
                       (m_request.kind != Kind::stop && !row->second.removes_anything());
            });
        }
        std::erase_if(m_surveys, [](const RemovalSurvey& survey) { return survey.agents.empty(); });
    }

    std::map<std::string, Removal> run() {
        if (m_surveys.empty()) {
            return m_rows;
        }
        ask_approval();
        end_agents();
        const FileLock lock = begin_removals(m_console);
        m_time = now();
        for (RemovalSurvey& survey : m_surveys) {
            remove(survey);
        }
        m_console.progress("");
        return m_rows;
    }

private:
    RemovalRequest m_request;
    std::vector<RemovalSurvey> m_surveys;
    Console& m_console;
    std::map<std::string, Removal> m_rows;
    Time m_time = 0;

    void ask_approval() const {
        Strings ids;
        for (const auto& [id, row] : m_rows) {
            append(ids, row.worktree == Fate::removed ? Strings{id} : Strings{});
        }
        if (!ids.empty()) {
            require_approval(m_surveys[0].settings(), Act::remove_tree, "remove the tree of " + join(ids, ", "));
        }
    }

    void keep_all(const std::string& id, const std::string& cause) {
        Removal& row = m_rows.at(id);
        for (Fate* fate : {&row.worktree, &row.branch, &row.record}) {
            *fate = *fate == Fate::none ? Fate::none : Fate::kept;
        }
        row.trashed.clear();
        row.kept = {formatted("kept {}: {}", id, cause)};
    }

    void end_agents() {
        const bool stopping = m_request.kind == Kind::stop;
        std::vector<const RemovalFacts*> live;
        for (const RemovalSurvey& survey : m_surveys) {
            for (const RemovalFacts& facts : survey.agents) {
                if (stopping ? !store::is_finished(facts.view.state) : store::is_live(facts.view.state)) {
                    live.push_back(&facts);
                }
            }
        }
        m_console.progress(live.empty() ? "" : "ending " + count_of(live.size(), "agent"));
        const auto end = [&](std::size_t index) {
            if (stopping) {
                ipc::close(live[index]->record.id);
            } else {
                end_if_still_idle(live[index]->view);
            }
        };
        parallel_for(live.size(), end, waiting_threads);
    }

    /// Leaves out the agents that were removed, resumed or pinned since the plan was made.
    void drop_changed(RemovalSurvey& survey, const Views& everyone) {
        std::map<std::string_view, const store::AgentView*> by_id;
        for (const store::AgentView& view : everyone) {
            by_id[view.id] = &view;
        }
        std::erase_if(survey.agents, [&](const RemovalFacts& facts) {
            const std::string& id = facts.record.id;
            const store::AgentView* view = by_id[id];
            if (view == nullptr || view->created != facts.view.created || !path_taken(store::record_dir(id))) {
                return m_rows.erase(id) > 0;
            }
            std::string reason = reason_to_pass_over(m_request, *view);
            reason = reason.empty() && store::is_live(view->state) ? "it is still running" : reason;
            if (!reason.empty()) {
                keep_all(id, reason);
            }
            return !reason.empty();
        });
    }

    void remove(RemovalSurvey& survey) {
        std::vector<workspace::Discard> discards;
        {
            const auto lock =
                survey.git_dir().empty() ? std::nullopt : std::optional(git::lock_repository(survey.git_dir()));
            m_console.progress("checking " + count_of(survey.agents.size(), "agent"));
            survey.read_history();
            survey.check_trees(false);
            survey.read_files([](const RemovalFacts&) { return true; });
            const Views everyone = local_agents();
            drop_changed(survey, everyone);
            survey.check_dependents(everyone);
            pass_on_warnings(survey, m_console);
            discards = discard(survey);
        }
        finish(survey, discards);
    }

    /// Decides again, with what is true now.
    void revise(const RemovalFacts& facts) {
        Removal& row = m_rows.at(facts.record.id);
        Removal fresh = decide_removal(m_request, facts);
        if (fresh.reason.empty()) {
            keep_all(row.id, "its branch has moved since the plan was made. Look again: roost sweep");
            return;
        }
        for (const auto part : {&Removal::worktree, &Removal::branch, &Removal::record}) {
            if (fresh.*part == Fate::removed && row.*part != Fate::removed) {
                fresh.*part = Fate::kept;
                fresh.kept = row.kept;
            }
        }
        row = std::move(fresh);
    }

    workspace::TrashEntry entry_for(const RemovalFacts& facts, const config::Settings& settings) const {
        const Removal& row = m_rows.at(facts.record.id);
        workspace::TrashEntry entry = workspace::new_entry(facts.record, row.reason, m_time);
        entry.automatic = m_request.automatic;
        entry.takes_record = row.record == Fate::removed;
        entry.tip = row.branch == Fate::removed ? facts.tip : "";
        if (row.worktree == Fate::removed) {
            entry.takes_tree = true;
            entry.head = facts.head;
            entry.head_branch = facts.head_branch;
            entry.content = m_request.saved_work.empty() ? facts.head : m_request.saved_work;
            entry.disposable = settings.disposable;
            entry.ignored = row.trashed;
            entry.saved["staged"] = facts.contents.staged;
        }
        return entry;
    }

    std::vector<workspace::Discard> discard(const RemovalSurvey& survey) {
        std::vector<workspace::Discard> discards;
        for (const RemovalFacts& facts : survey.agents) {
            revise(facts);
            if (m_rows.at(facts.record.id).removes_anything()) {
                discards.push_back({.entry = entry_for(facts, survey.settings())});
            }
        }
        try {
            workspace::discard_checkouts(survey.git_dir(), discards);
        } catch (const std::exception& error) {
            for (const workspace::Discard& failed : std::exchange(discards, {})) {
                keep_all(failed.entry.record.id, error.what());
                m_rows.at(failed.entry.record.id).failed = true;
            }
        }
        return discards;
    }

    void finish(const RemovalSurvey& survey, std::vector<workspace::Discard>& discards) {
        Strings ids;
        for (const workspace::Discard& done : discards) {
            ids.push_back(done.entry.record.id);
            if (done.entry.takes_tree) {
                agents::forget_trust(done.entry.record);
                after_tree_removed(survey.settings(), done.entry.record);
            }
        }
        parallel_for(discards.size(), [&](std::size_t index) { finish(discards[index]); });
        ipc::reload(ids);
    }

    void finish(workspace::Discard& done) {
        workspace::TrashEntry& entry = done.entry;
        Removal& row = m_rows.at(entry.record.id);
        row.failed = !done.tree_problem.empty();
        if (row.failed) {
            keep_all(row.id, done.tree_problem);
        } else if (!done.branch_problem.empty()) {
            row.branch = Fate::kept;
            row.kept.push_back(formatted("kept {}: {}", entry.record.tree->branch, done.branch_problem));
        }
        try {
            if (Console quiet; entry.takes_record) {
                await_checkpoints(row.id);
                refresh_records({row.id}, quiet);
            }
            workspace::finish_discard(entry);
        } catch (const std::exception& error) {
            row.failed = true;
            row.kept.push_back(formatted("kept the record of {} for now: {}", row.id, error.what()));
        }
        row.record = path_taken(entry.trashed_record()) ? Fate::removed : Fate::kept;
    }
};

} // namespace

RemovalPlan plan_removal(const RemovalRequest& request, Console& console) {
    settle_interrupted(console);
    if (request.kind != Kind::stop) {
        ipc::refresh();
    }
    const Views everyone = local_agents();
    std::vector<RemovalSurvey> surveys = gather(request, everyone, console);
    console.progress("looking at what has landed");
    parallel_for(
        surveys.size(),
        [&](std::size_t index) {
            surveys[index].fetch();
            surveys[index].read_history();
            surveys[index].ask_forge();
        },
        waiting_threads);
    RemovalPlan plan{.request = request};
    for (RemovalSurvey& survey : surveys) {
        std::erase_if(survey.agents, [&](const RemovalFacts& facts) { return reason_to_list(request, facts).empty(); });
        console.progress("checking " + count_of(survey.agents.size(), "agent"));
        survey.check_trees(true);
        // An idle agent is ended only for a tree that can go.
        survey.read_files([&](const RemovalFacts& facts) {
            return request.shown || (request.kind == Kind::sweep && store::is_live(facts.view.state));
        });
        survey.check_dependents(everyone);
        pass_on_warnings(survey, console);
        for (const RemovalFacts& facts : survey.agents) {
            plan.rows.push_back(decide_removal(request, facts));
        }
    }
    console.progress("");
    plan.evidence = std::make_shared<RemovalPlan::Evidence>(RemovalPlan::Evidence{std::move(surveys)});
    return plan;
}

std::vector<Removal> carry_out(const RemovalPlan& plan, Console& console) {
    const std::map<std::string, Removal> outcome = Remover(plan, console).run();
    std::vector<Removal> rows;
    for (const Removal& planned : plan.rows) {
        if (const auto row = outcome.find(planned.id); row != outcome.end()) {
            rows.push_back(row->second);
        }
        if (planned.id == calling_agent()) {
            stop_self(planned);
        }
    }
    return rows;
}

Strings with_guests(const store::Record& owner) {
    Strings ids{owner.id};
    for (const store::Record& other : store::load_records()) {
        if (other.shares_tree && other.tree && other.tree->path == owner.tree.value().path) {
            ids.push_back(other.id);
        }
    }
    return ids;
}

Strings remarks_on(const Removal& row) {
    Strings lines = row.kept;
    if (!row.trashed.empty()) {
        lines.push_back(workspace::name_files(row.trashed, "ignored file") + " went to the trash");
    }
    return lines;
}

} // namespace roost::fleet
