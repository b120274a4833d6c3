#include "roost/git/objects.h"

namespace roost::git {
namespace {

Strings all_quoted(const std::vector<fs::path>& paths) {
    Strings list;
    for (const fs::path& path : paths) {
        if (path_taken(path)) {
            list.push_back(c_quoted(path));
        }
    }
    return list;
}

/// Calls `visit(id, size, what follows its header)` for each object that `cat-file` found.
template <class Visit>
void ask_cat_file(const Git& git, const std::set<std::string>& ids, bool with_content, Visit visit) {
    if (ids.empty()) {
        return;
    }
    const std::string output = git.output({"cat-file", "--buffer", with_content ? "--batch" : "--batch-check"},
                                          terminated({ids.begin(), ids.end()}, '\n'));
    for (std::string_view text = output; text.contains("\n");) {
        const std::size_t end = text.find('\n');
        const Strings header = split(text.substr(0, end), ' ');
        text.remove_prefix(end + 1);
        if (header.size() == 3) {
            const std::size_t size = std::stoull(header[2]);
            visit(header[0], size, text);
            text = text.substr(with_content ? size + 1 : 0);
        }
    }
}

} // namespace

Git with_objects(const Git& git, const fs::path& folder, const std::vector<fs::path>& others) {
    return git.with_env("GIT_OBJECT_DIRECTORY", folder)
        .with_env("GIT_ALTERNATE_OBJECT_DIRECTORIES", join(all_quoted(others), ":"));
}

ScratchObjects::ScratchObjects(const Git& base, const std::vector<fs::path>& others)
    : m_git(with_objects(base, m_folder.path(), {})) {
    // Hundreds of paths would not fit in a variable.
    write_file(make_private_dir(m_folder.path() / "info") / "alternates", terminated(all_quoted(others), '\n'));
}

ScratchObjects::~ScratchObjects() {
    std::error_code ignored;
    fs::remove_all(m_folder.path(), ignored);
}

std::map<std::string, std::size_t> object_sizes(const Git& git, const std::set<std::string>& ids) {
    std::map<std::string, std::size_t> sizes;
    ask_cat_file(git, ids, false, [&](const std::string& id, std::size_t size, std::string_view) { sizes[id] = size; });
    return sizes;
}

std::map<std::string, std::string> read_objects(const Git& git, const std::set<std::string>& ids) {
    std::map<std::string, std::string> contents;
    ask_cat_file(git, ids, true, [&](const std::string& id, std::size_t size, std::string_view rest) {
        contents[id] = rest.substr(0, size);
    });
    return contents;
}

std::string c_quoted(const fs::path& path) {
    const std::string escaped = replace_all(replace_all(path.native(), "\\", "\\\\"), "\"", "\\\"");
    return '"' + replace_all(escaped, "\n", "\\n") + '"';
}

std::string terminated(const Strings& items, char end) {
    return items.empty() ? "" : join(items, {&end, 1}) + end;
}

} // namespace roost::git
