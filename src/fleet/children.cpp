#include "roost/fleet/children.h"

#include "roost/fleet/lookup.h"
#include "roost/git/repository.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::fleet {
namespace {

bool share_a_group(const fs::path& one, const fs::path& other) {
    const auto holds = [](const Strings& members, const fs::path& project) {
        return std::ranges::any_of(members, [&](const std::string& name) { return project_matches(project, name); });
    };
    return std::ranges::any_of(config::load_settings().groups, [&](const auto& group) {
        return holds(group.second, one) && holds(group.second, other);
    });
}

/// An agent outside a repository has its folder for a project.
fs::path project_of(const store::Record& record) {
    return record.project.empty() ? record.dir : record.project;
}

/// A person may send an agent anywhere; an agent only within its project and that project's groups.
void check_in_reach(const store::Record& parent, const store::Record& host) {
    if (project_of(parent) != project_of(host) && !share_a_group(project_of(parent), project_of(host))) {
        throw Error(formatted("{} cannot start a child in the tree of {}: {} is another project", parent.id, host.id,
                              show_path(project_of(host))),
                    "To allow it, name both projects in one list under [groups] in " +
                        show_path(config::user_config_file()) + ".",
                    Exit::blocked);
    }
}

} // namespace

store::AgentView start_child(StartRequest request, const ChildPlace& place, Console& console) {
    request.parent = calling_agent();
    request.force_worktree = place.own_tree;
    request.share_with = place.beside.empty() ? "" : resolve_id(place.beside);
    if (request.parent.empty()) {
        return start(request, console);
    }
    const store::Record parent = store::load_record(request.parent);
    if (place.own_tree && parent.project.empty()) {
        throw Error(formatted("cannot give a child of {} a tree: {} is not in a git repository", parent.id,
                              show_path(parent.dir)),
                    "Leave out --worktree.");
    }
    if (place.own_tree) {
        request.dir = parent.dir;
        request.base = git::Git(parent.dir).resolve_commit("HEAD").value_or("");
    } else if (place.beside.empty()) {
        request.share_with = parent.id;
    } else {
        check_in_reach(parent, store::load_record(request.share_with));
    }
    return start(request, console);
}

} // namespace roost::fleet
