#include "roost/fleet/tree_builder.h"

#include "roost/ipc/client.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/json.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"
#include "roost/workspace/make_tree.h"
#include "roost/workspace/spare_stock.h"

namespace roost::fleet {
namespace {

using workspace::Present;

void ask_about_fork(const forge::Request& request, Console& console) {
    const std::string risk = formatted("Request #{} ({}) comes from a fork. Your copied files, setup commands and the "
                                       "agent would meet a stranger's code.",
                                       request.number, one_line(request.title, 60));
    if (console.confirm(risk + " Go on?", false) != true) {
        throw Error(
            formatted("not starting on request #{}: it comes from a fork, so it is a stranger's code", request.number),
            "Read it first; --force then starts without asking.", Exit::blocked);
    }
}

/// A tree cut from a stranger's code holds it too.
bool is_strangers_tree(const git::Repository& repository) {
    const std::string id = repository.checkout.filename();
    const auto record =
        repository.checkout != repository.project && store::is_valid_id(id) ? store::find_record(id) : std::nullopt;
    return record && record->tree && record->tree->stranger;
}

} // namespace

bool shapes_tree(const StartRequest& request) {
    return !request.base.empty() || request.fetch || !request.branch.empty() || request.pull_request != 0 ||
           request.with_changes;
}

TreeBuilder::TreeBuilder(const git::Repository& repository, const config::Settings& settings,
                         const StartRequest& request, Console& console)
    : m_settings(settings), m_request(request), m_console(console), m_source(repository) {
    append(m_settings.link, request.extra_links);
}

void TreeBuilder::find_furnishings() {
    m_furnishings = workspace::find_furnishings(m_source.repository, m_settings, m_console);
}

void TreeBuilder::find_start() {
    if (m_request.with_changes) {
        workspace::from_head(m_source);
        m_changes.emplace(m_source, m_console);
        // They were made on what is checked out, so only a flag sends them elsewhere.
        m_settings.base.clear();
        m_settings.fetch = false;
    }
    m_stranger = is_strangers_tree(m_source.repository);
    if (m_request.pull_request != 0) {
        m_point = from_request();
    } else if (!m_request.branch.empty()) {
        m_point = workspace::from_branch(m_source, m_request.branch, m_console);
    } else {
        m_point = workspace::from_base(m_source, m_settings, m_request.base, m_request.fetch, m_console);
    }
}

workspace::StartingPoint TreeBuilder::from_request() {
    const forge::Request request = forge::fetch_request(m_source.repository.project, m_request.pull_request);
    m_stranger = request.from_fork;
    if (request.from_fork && !m_request.force) {
        ask_about_fork(request, m_console);
    }
    return workspace::from_request(m_source, request, m_console);
}

std::string TreeBuilder::chosen_branch() const {
    return m_point.branch;
}

void TreeBuilder::look_at_branches(const std::string& stem) {
    m_branches =
        workspace::branches_like(m_source.git, m_point.branch.empty() ? workspace::branch_for(stem) : m_point.branch);
}

bool TreeBuilder::is_unused(const std::string& id) const {
    return !m_branches.contains(workspace::branch_for(id)) &&
           !path_taken(workspace::trees_dir(m_settings, m_source.repository.project) / id);
}

void TreeBuilder::plan(const std::string& id, const std::optional<store::Tree>& earlier) {
    if (earlier && (m_point.branch.empty() || m_point.branch == earlier->branch)) {
        m_plan = workspace::plan_return(m_source, *earlier);
    }
    if (m_plan.present == Present::nothing) {
        m_plan = workspace::plan_tree(m_source, workspace::trees_dir(m_settings, m_source.repository.project), id,
                                      m_point, m_branches);
        if (m_plan.present != Present::nothing && m_point.branch.empty() && m_request.base.empty()) {
            // An earlier agent of this name made the branch's commits, and they stay part of the work.
            const Outcome fork = m_source.git.attempt({"merge-base", m_point.commit, m_plan.tree.base});
            m_plan.tree.base = fork.ok() ? trim(fork.out) : m_plan.tree.base;
        }
    }
    m_plan.tree.stranger |= m_stranger;
    if (earlier && earlier->path != m_plan.tree.path && path_taken(earlier->path)) {
        throw Error(formatted("{} still has a tree on another branch, in {}", id, show_path(earlier->path)),
                    formatted("Use another name, or remove that tree with `roost stop {}`.", id));
    }
    if (m_plan.present != Present::nothing) {
        check_reuse();
    }
}

/// What is there already must not quietly take the place of what a flag asked for.
void TreeBuilder::check_reuse() const {
    const store::Tree& tree = m_plan.tree;
    if (m_changes && m_plan.present != Present::branch) {
        throw Error(formatted("cannot move changes into {}, which exists already", show_path(tree.path)),
                    "Use another name.");
    }
    if (!m_request.base.empty() && m_point.commit != tree.base) {
        throw Error(formatted("the branch {} exists already, so it cannot start from {}", tree.branch, m_request.base),
                    "Leave out --base to go on with it, or use another name.");
    }
    if (m_point.branch.empty()) {
        m_console.note(formatted("Going on with the branch {}{}", tree.branch,
                                 m_plan.present == Present::tree ? " and its tree" : ""));
    }
}

void TreeBuilder::plan_return(const store::Tree& tree) {
    m_plan = workspace::plan_return(m_source, tree);
    if (m_plan.present == Present::nothing) {
        throw Error(formatted("the tree {} is gone, and so is its branch {}", show_path(tree.path), tree.branch),
                    "If roost removed them, `roost undo` brings them back.");
    }
}

void TreeBuilder::check_out(const Claim& claim, store::Record& record) {
    const fs::path& prefix = m_source.repository.prefix;
    store::Record planned = record;
    planned.tree = m_plan.tree;
    planned.dir = m_plan.tree.path;
    if (m_plan.present != Present::tree) {
        claim.note_tree(planned, m_plan.present);
        workspace::make_tree(m_source, m_plan, m_console);
    }
    record.tree = m_plan.tree;
    record.dir = prefix.empty() ? planned.dir : planned.dir / prefix;
}

bool TreeBuilder::make_ready(const Claim& claim, store::Record& record) {
    store::Tree& tree = *record.tree;
    if (m_plan.present == Present::tree && !path_taken(workspace::unready_mark(tree))) {
        return false;
    }
    const Environment environment = agents::agent_environment(record, current_environment());
    const bool hooked = workspace::run_checkout_hook(m_source, tree, environment, m_console);
    throw_if_interrupted();
    if (m_changes) {
        m_changes->copy_into(tree);
    }
    workspace::furnish(m_furnishings, record.git_dir, tree, m_console);
    if (!tree.links.empty() || !tree.copies.empty()) {
        claim.note_tree(record, m_plan.present);
    }
    workspace::run_setup(m_settings.setup, tree.path, environment, m_console);
    if (m_changes && !m_settings.setup.empty()) {
        m_changes->check_copy(tree);
    }
    fs::remove(workspace::unready_mark(tree));
    return m_plan.present == Present::nothing && !hooked && !m_changes && m_settings.setup.empty();
}

void TreeBuilder::finish() const {
    if (m_changes) {
        m_changes->clear_source(m_console);
    }
    try {
        const std::string revision = m_request.base.empty() ? m_point.revision : "HEAD";
        if (workspace::order_spares(m_source.repository, m_settings, revision, m_plan.tree.path)) {
            ipc::call("tend_spares", Json::object());
        }
    } catch (const std::exception& error) {
        m_console.warn(formatted("cannot order a spare checkout: {}", error.what()));
    }
}

} // namespace roost::fleet
