#pragma once

#include <map>
#include <set>

#include "roost/git/git.h"

namespace roost::git {

/// A git that writes new objects to `folder`, and reads from there and from `others`, of which the repository's own
/// `objects` should be one.
Git with_objects(const Git& git, const fs::path& folder, const std::vector<fs::path>& others);

/// A folder for objects that are needed only while this lives, so that looking leaves nothing in a repository.
class ScratchObjects {
public:
    /// `git()` is `base` with this folder in front of `others`.
    ScratchObjects(const Git& base, const std::vector<fs::path>& others);
    ScratchObjects(const ScratchObjects&) = delete;
    ScratchObjects& operator=(const ScratchObjects&) = delete;
    ~ScratchObjects();

    const Git& git() const { return m_git; }

private:
    ScratchFile m_folder;
    Git m_git;
};

/// Sizes by id, in one call. An object that is missing is left out.
std::map<std::string, std::size_t> object_sizes(const Git& git, const std::set<std::string>& ids);

/// Content by id, likewise.
std::map<std::string, std::string> read_objects(const Git& git, const std::set<std::string>& ids);

/// Quoted as in C, for where git takes paths between newlines or colons.
std::string c_quoted(const fs::path& path);

/// Each item followed by `end`, as git's `--stdin` options take them.
std::string terminated(const Strings& items, char end);

} // namespace roost::git
