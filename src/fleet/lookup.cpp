#include "roost/fleet/lookup.h"

#include "roost/ipc/client.h"
#include "roost/tmux/server.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"
#include "roost/workspace/trash.h"

namespace roost::fleet {
namespace {

/// Other hosts' agents too.
Strings listed_ids() {
    Strings ids;
    std::ranges::transform(ipc::list_agents(), std::back_inserter(ids), &store::AgentView::id);
    return ids;
}

} // namespace

std::string calling_agent() {
    const std::string id = env("ROOST_ID");
    if (const Strings server = split(env("TMUX"), ','); id.empty() && server.size() >= 3) {
        const fs::path mark = store::adoption_mark(tmux::caller_socket(), server[server.size() - 2], env("TMUX_PANE"));
        const std::string adopted = read_file_if_present(mark).value_or("");
        return !adopted.empty() && store::load_status(adopted).place.pane == env("TMUX_PANE") ? adopted : "";
    }
    // Another state folder's agent, such as one that runs roost's own tests, is not ours.
    const fs::path folder = env("ROOST_AGENT_DIR");
    return store::is_valid_id(id) && (folder.empty() || folder == store::record_dir(id)) ? id : "";
}

std::string resolve_id(const std::string& given) {
    const std::string wanted = given.empty() ? calling_agent() : given;
    if (wanted.empty()) {
        throw Error("no agent was named", "Give its id; `roost ls` lists them.", Exit::usage);
    }
    if (store::is_valid_id(wanted) && path_taken(store::record_dir(wanted))) {
        return wanted;
    }
    const Strings ids = wanted.contains(":") ? listed_ids() : store::record_ids();
    if (std::ranges::contains(ids, wanted)) {
        return wanted;
    }
    Strings matches;
    std::ranges::copy_if(ids, std::back_inserter(matches),
                         [&](const std::string& id) { return id.starts_with(wanted); });
    if (matches.size() == 1 && !given.empty()) {
        return matches.front();
    }
    if (matches.size() > 1) {
        throw Error(formatted("{} could be any of {}: {}", wanted, count_of(matches.size(), "agent"),
                              one_line(join(matches, ", "), 300)),
                    "Give more of the id.");
    }
    if (std::ranges::any_of(workspace::list_trash(), [&](const auto& entry) { return entry.record.id == wanted; })) {
        throw Error(wanted + " was removed", formatted("`roost undo {}` brings it back.", wanted));
    }
    const std::string suggestion = did_you_mean(wanted, ids);
    throw Error(formatted("no agent is called {}", one_line(wanted, 80)),
                suggestion.empty() ? "List the agents with `roost ls`." : suggestion);
}

config::Settings settings_for(const fs::path& project, Console& console) {
    config::Settings settings = config::load_settings(project);
    if (!settings.notice.empty()) {
        console.warn(settings.notice);
    }
    return settings;
}

bool project_matches(const fs::path& project, const std::string& name_or_path) {
    if (project.empty() || project.filename() == name_or_path) {
        return !project.empty();
    }
    std::error_code error;
    return name_or_path.find_first_of("/~.") != std::string::npos &&
           fs::equivalent(project, expand_home(name_or_path), error);
}

std::vector<store::AgentView> filter_agents(std::vector<store::AgentView> agents, const Filter& filter) {
    if (!filter.dir.empty()) {
        const fs::path dir = fs::weakly_canonical(fs::absolute(filter.dir));
        std::erase_if(agents, [&](const store::AgentView& agent) {
            return !agent.host.empty() || !(is_within(agent.dir, dir) || is_within(agent.project, dir) ||
                                            is_within(dir, agent.project) || is_within(dir, agent.worktree));
        });
        if (agents.empty() && !path_taken(dir)) {
            throw Error("there is no folder " + show_path(dir), "Give --dir a folder that exists.");
        }
    }
    const auto keep_projects = [&](const Strings& names) {
        std::erase_if(agents, [&](const store::AgentView& agent) {
            return std::ranges::none_of(names,
                                        [&](const std::string& name) { return project_matches(agent.project, name); });
        });
    };
    if (!filter.project.empty()) {
        keep_projects({filter.project});
    }
    if (!filter.group.empty()) {
        const auto groups = config::load_settings().groups;
        if (!groups.contains(filter.group)) {
            Strings names;
            std::ranges::transform(groups, std::back_inserter(names), [](const auto& group) { return group.first; });
            throw Error(formatted("there is no group called {} in [groups]", filter.group),
                        did_you_mean(filter.group, names));
        }
        keep_projects(groups.at(filter.group));
    }
    return agents;
}

} // namespace roost::fleet
