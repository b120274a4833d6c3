#include "roost/config/project.h"

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/text.h"

namespace roost::config {
namespace {

constexpr std::size_t max_file_size = 16 << 20;

/// The allowed bytes are kept whole, so no hash has to be trusted.
fs::path allowance_file(const fs::path& project) {
    return state_dir() / "allowed" / fingerprint(project.native());
}

std::string allowance_text(const fs::path& project, const ProjectFiles& files) {
    std::string text = project.string() + "\n";
    for (const auto& [name, content] : files.contents) {
        text += formatted("{} {} {}\n{}\n", name.size(), content.size(), name, content);
    }
    return text;
}

} // namespace

ProjectFiles read_project_files(const fs::path& project) {
    const fs::path folder = project / ".roost";
    std::vector<fs::path> paths{folder / "config.toml"};
    for (const fs::path& event : list_dir(folder / "hooks")) {
        paths.push_back(event);
        std::error_code error;
        for (fs::recursive_directory_iterator entry(event, error), end; !error && entry != end;
             entry.increment(error)) {
            paths.push_back(entry->path());
        }
    }
    ProjectFiles files;
    for (const fs::path& path : paths) {
        // A stranger's repository could link these names to a device or a pipe.
        if (std::error_code error; fs::is_regular_file(path, error)) {
            files.contents[path.lexically_relative(folder)] = read_file(path, max_file_size);
        }
    }
    files.allowed =
        !files.contents.empty() && read_file_if_present(allowance_file(project)) == allowance_text(project, files);
    return files;
}

void allow(const fs::path& project, const ProjectFiles& files) {
    make_private_dir(allowance_file(project).parent_path());
    write_file(allowance_file(project), allowance_text(project, files));
}

void revoke(const fs::path& project) {
    fs::remove(allowance_file(project));
}

} // namespace roost::config
