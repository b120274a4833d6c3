#pragma once

#include <map>

#include "roost/util/files.h"

namespace roost::config {

/// A project's `.roost/config.toml` and `.roost/hooks/**`, as read at one moment.
struct ProjectFiles {
    std::map<std::string, std::string> contents; ///< by path below `.roost/`
    bool allowed = false;                        ///< `allow` has recorded exactly these bytes
};

ProjectFiles read_project_files(const fs::path& project);
void allow(const fs::path& project, const ProjectFiles& files);
void revoke(const fs::path& project);

} // namespace roost::config
