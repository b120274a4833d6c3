#include "roost/fleet/open.h"

#include <set>

#include "roost/fleet/adopt.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/limits.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/start.h"
#include "roost/git/repository.h"
#include "roost/ipc/client.h"
#include "roost/store/projects.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"

namespace roost::fleet {
namespace {

/// What `open` was asked for.
struct Session {
    fs::path dir;     ///< a project's main checkout, or the folder that was given
    std::string name; ///< may be empty
    bool own_tree = false;

    bool is(const store::Record& record) const {
        return own_tree ? record.project == dir && record.tree && !record.shares_tree
                        : record.dir == dir && (!record.tree || record.shares_tree) && !record.exec;
    }
};

bool is_path(const std::string& text) {
    return text.contains("/") || text == "." || text == ".." || text == "~";
}

fs::path find_project(const std::string& name) {
    const std::vector<fs::path> remembered = store::known_projects();
    std::set<fs::path> known(remembered.begin(), remembered.end());
    if (const auto here = git::find_repository(".")) {
        known.insert(here->project);
    }
    Strings names;
    Strings matches;
    for (const fs::path& project : known) {
        names.push_back(project.filename());
        if (project_matches(project, name)) {
            matches.push_back(project);
        }
    }
    if (matches.size() > 1) {
        throw Error(formatted("several projects are called {}: {}", name, join(matches, ", ")),
                    "Give a path, or run `roost new --name NAME` in the one you mean.");
    }
    if (matches.empty()) {
        if (const auto below = fs::is_directory(name) ? git::find_repository(name) : std::nullopt;
            below && below->prefix.empty()) {
            return below->project;
        }
        const std::string suggestion = did_you_mean(name, names);
        throw Error(formatted("no project is called {}", name),
                    suggestion.empty() ? "Open it by its path once, as in `roost open ~/code/app`." : suggestion);
    }
    return matches[0];
}

/// A linked worktree of the project whose folder or branch has this name.
fs::path find_worktree(const fs::path& project, const std::string& name) {
    const std::vector<git::Worktree> trees = git::list_worktrees(git::Git(project));
    const auto tree = std::find_if(trees.begin() + 1, trees.end(), [&](const git::Worktree& one) {
        return !one.missing && (one.path.filename() == name || one.branch == name) && !one.branch.starts_with("roost/");
    });
    return tree != trees.end() ? tree->path : "";
}

Session parse_target(const std::string& target) {
    const std::size_t colon =
        is_path(target) && path_taken(expand_home(target)) ? std::string::npos : target.rfind(':');
    const std::string place = target.substr(0, colon);
    const std::string name = colon == std::string::npos ? "" : target.substr(colon + 1);
    if (place.empty() || (colon != std::string::npos && name.empty())) {
        throw Error(formatted("cannot open \"{}\"", target), "Give PROJECT, PROJECT:NAME or /a/path:NAME.",
                    Exit::usage);
    }
    if (!is_path(place)) {
        return {find_project(place), name, !name.empty()};
    }
    const fs::path dir = place == "~" ? home_dir() : expand_home(place);
    if (!fs::is_directory(dir)) {
        throw Error(formatted("cannot open {}: there is no such folder", place));
    }
    return {fs::canonical(dir), name};
}

/// Ids are shared by all projects, so a name that is another session's gets the folder's in front, then a number.
Strings candidate_ids(const Session& session) {
    const std::string folder = session.dir.filename();
    const std::string label = store::is_valid_id(folder) && folder.size() < 28 ? folder : slug(folder, 28);
    const std::string first = !session.name.empty() ? session.name : (label.empty() ? "folder" : label);
    store::record_dir(first);
    const std::string second = session.name.empty() || label.empty() ? first : label + "-" + first;
    Strings ids{first, second};
    for (int number = 2; number < 100; ++number) {
        ids.push_back(formatted("{}-{}", second, number));
    }
    std::erase_if(ids, std::not_fn(store::is_valid_id));
    return ids;
}

/// The session's id, and whether its agent exists.
std::pair<std::string, bool> choose_id(const Session& session) {
    std::string free;
    for (const std::string& id : candidate_ids(session)) {
        const auto record = store::find_record(id);
        if (record && session.is(*record)) {
            return {id, true};
        }
        free = free.empty() && !record ? id : free;
    }
    if (free.empty()) {
        throw Error(formatted("no id is free for a session in {}", show_path(session.dir)), "Use another name.");
    }
    return {free, false};
}

/// A program that cannot go on with its conversation starts a new one in the same place.
std::string revive(const std::string& id, Console& console) {
    if (store::is_live(ipc::get_agent(id, true).state)) {
        return id;
    }
    store::Record record = store::load_record(id);
    const config::Settings settings = settings_for(record.project, console);
    if (agents::can_resume(settings, record)) {
        return resume(id, "", console).id;
    }
    const Seat seat(settings, id, record.parent);
    agents::check_launchable(settings, record);
    restore_tree(record, console);
    return launch(settings, record, {.conversation = random_uuid()}, console).id;
}

bool is_linked_tree(const fs::path& dir) {
    const auto repository = git::find_repository(dir);
    return repository && repository->checkout == dir && dir != repository->project;
}

} // namespace

std::string open_session(const std::string& target, const std::string& agent, Console& console) {
    const Session session = parse_target(target);
    const auto [id, exists] = choose_id(session);
    if (exists) {
        return revive(id, console);
    }
    const fs::path tree =
        session.own_tree ? find_worktree(session.dir, session.name) : (is_linked_tree(session.dir) ? session.dir : "");
    if (tree.empty()) {
        return start({.name = id,
                      .agent = agent,
                      .dir = session.dir,
                      .no_worktree = !session.own_tree,
                      .force_worktree = session.own_tree},
                     console)
            .id;
    }
    const store::Record owner = adopt_tree(tree, id, agent);
    store::remember_project(owner.project);
    if (session.own_tree || session.name.empty() || owner.id == session.name || owner.id == id) {
        return revive(owner.id, console);
    }
    return start({.name = id, .agent = agent, .share_with = owner.id}, console).id;
}

} // namespace roost::fleet
