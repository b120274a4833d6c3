#include "roost/config/pending.h"

#include <algorithm>

#include "roost/config/document.h"
#include "roost/config/project.h"
#include "roost/util/error.h"

namespace roost::config {

bool is_pending(const fs::path& project, const Strings& keys) {
    const ProjectFiles files = project.empty() ? ProjectFiles{} : read_project_files(project);
    const auto text = files.contents.find("config.toml");
    if (files.allowed || text == files.contents.end()) {
        return false;
    }
    try {
        return std::ranges::any_of(parse_document(text->second, text->first).items,
                                   [&](const Value& value) { return std::ranges::contains(keys, value.key); });
    } catch (const Error&) {
        return true;
    }
}

} // namespace roost::config
