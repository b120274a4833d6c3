#include "roost/store/projects.h"

#include "roost/util/paths.h"
#include "roost/util/text.h"

namespace roost::store {
namespace {

/// One link for each project, so that adding one needs no lock.
fs::path projects_dir() {
    return state_dir() / "projects";
}

} // namespace

void remember_project(const fs::path& project) {
    std::error_code known;
    fs::create_symlink(project, make_private_dir(projects_dir()) / fingerprint(project.native()), known);
}

std::vector<fs::path> known_projects() {
    std::vector<fs::path> projects;
    for (const fs::path& link : list_dir(projects_dir())) {
        if (std::error_code error; fs::is_symlink(link, error) && fs::is_directory(link, error)) {
            projects.push_back(fs::read_symlink(link));
        }
    }
    return projects;
}

} // namespace roost::store
