#pragma once

#include "roost/config/settings.h"
#include "roost/store/view.h"
#include "roost/util/console.h"

namespace roost::fleet {

/// The agent whose pane, setup command or hook we run in; empty if none.
std::string calling_agent();

/// The id that `given` is, or is a unique prefix of; if it is empty, the calling agent.
/// Throws with the candidates or a suggestion.
std::string resolve_id(const std::string& given);

/// The settings for a project (a main checkout, or empty). Tells the user if the project's own were ignored.
config::Settings settings_for(const fs::path& project, Console& console);

/// Narrows a listing. Each field that is set must match.
struct Filter {
    fs::path dir;        ///< agents that run in or below it, or whose project it is in
    std::string project; ///< a project's folder name or path
    std::string group;   ///< a name from `[groups]`
};

std::vector<store::AgentView> filter_agents(std::vector<store::AgentView> agents, const Filter& filter);

/// Whether `project` is what a user's name or path stands for.
bool project_matches(const fs::path& project, const std::string& name_or_path);

} // namespace roost::fleet
