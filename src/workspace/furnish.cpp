#include "roost/workspace/furnish.h"

#include <fnmatch.h>
#include <glob.h>
#include <set>
#include <span>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/interrupt.h"
#include "roost/util/paths.h"
#include "roost/workspace/make_tree.h"
#include "roost/workspace/tree_files.h"

namespace roost::workspace {
namespace {

/// The path with no `.`, `..` or final slash; empty for the top.
std::string tidy(const fs::path& path) {
    const fs::path tidied = (path / "x").lexically_normal().parent_path();
    return tidied == "." ? "" : tidied;
}

[[noreturn]] void refuse_outside(std::string_view key, const std::string& path) {
    throw Error(formatted("`{}` cannot take \"{}\": it leaves the repository's files", key, path),
                "Give a path below the top of the checkout, or use a `setup` command.");
}

bool matches(std::span<const std::string> pattern, std::span<const std::string> path) {
    if (pattern.empty() || path.empty()) {
        return pattern.empty() && path.empty();
    }
    if (pattern[0] == "**" && (matches(pattern.subspan(1), path) || matches(pattern, path.subspan(1)))) {
        return true;
    }
    return fnmatch(pattern[0].c_str(), path[0].c_str(), 0) == 0 && matches(pattern.subspan(1), path.subspan(1));
}

/// For `**`, which glob(3) lacks. Git walks the checkout, and each file it finds stands for the outermost match.
Strings untracked_matching(const fs::path& from, const std::string& pattern) {
    const Strings wanted = split(pattern, '/');
    std::set<std::string> found;
    for (const std::string& file : split(git::Git(from).output({"ls-files", "-z", "--others", "--", ":(glob)" + pattern,
                                                                ":(glob)" + pattern + "/**"}),
                                         '\0')) {
        Strings steps;
        for (const std::string& step : split(file, '/')) {
            if (steps.push_back(step); matches(wanted, steps)) {
                found.insert(join(steps, "/"));
                break;
            }
        }
    }
    return {found.begin(), found.end()};
}

Strings paths_matching(const fs::path& from, const std::string& pattern) {
    if (path_taken(from / pattern)) {
        return {pattern};
    }
    if (pattern.contains("**")) {
        return untracked_matching(from, pattern);
    }
    std::string top;
    for (const char letter : from.native()) {
        top += letter == '/' ? std::string{letter} : std::string{'\\', letter};
    }
    glob_t found{};
    glob((top + "/" + pattern).c_str(), 0, nullptr, &found);
    Strings paths;
    for (std::size_t index = 0; index < found.gl_pathc; ++index) {
        paths.push_back(fs::path(found.gl_pathv[index]).lexically_relative(from));
    }
    globfree(&found);
    return paths;
}

Strings expand(std::string_view key, const fs::path& from, const std::string& given) {
    const std::string pattern = tidy(given);
    if (pattern.empty() || pattern.starts_with('/') || pattern.starts_with("~/") || is_within(pattern, "..") ||
        is_within(pattern, ".git")) {
        refuse_outside(key, given);
    }
    Strings paths;
    for (const std::string& match : from.empty() ? Strings{} : paths_matching(from, pattern)) {
        const std::string path = tidy(match);
        if (path.empty() || path == ".." || path == ".git") {
            continue; // what `.*` also matches
        }
        if (!is_within(fs::canonical((from / path).parent_path()), from)) {
            refuse_outside(key, path);
        }
        paths.push_back(path);
    }
    return paths;
}

/// The ignored files that `.worktreeinclude` names, in the syntax of `.gitignore`.
Strings included_paths(const fs::path& from) {
    if (std::error_code error; from.empty() || !fs::is_regular_file(from / ".worktreeinclude", error)) {
        return {};
    }
    const git::Git git(from);
    Strings paths =
        split(git.output({"ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude"}), '\0');
    paths = ignored_among(git, paths);
    // A final slash marks a repository of its own, such as another agent's tree.
    std::erase_if(paths, [](const std::string& path) { return path.ends_with('/'); });
    return paths;
}

/// With a `worktree_root` inside the repository, a path can lead from the main checkout into other agents' trees.
bool leads_into_trees(const Furnishings& furnishings, const fs::path& from, const fs::path& path) {
    return is_within(from / path, furnishings.trees) && !is_within(from, furnishings.trees);
}

/// A relative link that points out of the checkout would point somewhere else from the tree.
void copy_link(const fs::path& from, const fs::path& to, const fs::path& path) {
    const fs::path target = fs::read_symlink(from / path);
    const fs::path reached = ((from / path).parent_path() / target).lexically_normal();
    fs::create_symlink(is_within(reached, from) ? target : reached, to / path);
}

void copy_path(const Furnishings& furnishings, const fs::path& path, store::Tree& tree) {
    throw_if_interrupted();
    const fs::path source = furnishings.from / path;
    const fs::file_status status = fs::symlink_status(source);
    if (leads_into_trees(furnishings, furnishings.from, path)) {
        return;
    }
    if (fs::is_directory(status)) {
        if (make_parents(furnishings.from, tree.path, path / "x")) {
            for (const fs::path& entry : list_dir(source)) {
                copy_path(furnishings, path / entry.filename(), tree);
            }
        }
    } else if ((fs::is_regular_file(status) || fs::is_symlink(status)) && !path_taken(tree.path / path) &&
               make_parents(furnishings.from, tree.path, path)) {
        if (fs::is_symlink(status)) {
            copy_link(furnishings.from, tree.path, path);
        } else {
            copy_entry(source, tree.path / path);
            fs::last_write_time(tree.path / path, fs::last_write_time(source)); // so that removal can tell an edit
        }
        tree.copies.push_back(path);
    }
}

/// A committed link would replace the user's real folder when it is merged, so only one that git ignores is made.
void make_links(const Furnishings& furnishings, const fs::path& common_dir, store::Tree& tree, Console& console) {
    Strings free;
    for (const auto& [path, target] : furnishings.links) {
        const fs::path checkout = target.native().substr(0, target.native().size() - path.size());
        if (std::ranges::contains(tree.links, path) ||
            std::ranges::any_of(free, [&path = path](const std::string& outer) { return is_within(path, outer); })) {
            continue;
        }
        if (path_taken(tree.path / path) || !make_parents(checkout, tree.path, path)) {
            console.warn(formatted("{} is not linked: the tree has its own", path));
        } else {
            free.push_back(path);
        }
    }
    exclude_paths(common_dir, free);
    append(tree.links, ignored_among(git::Git(tree.path), free));
    for (const std::string& path : free) {
        if (std::ranges::contains(tree.links, path)) {
            fs::create_symlink(furnishings.links.at(path), tree.path / path);
        } else {
            console.warn(formatted("{} is not linked: a rule in .gitignore would let the link be committed", path));
        }
    }
}

} // namespace

Furnishings find_furnishings(const git::Repository& repository, const config::Settings& settings, Console& console) {
    const fs::path main = repository.project == repository.common_dir ? "" : repository.project;
    Furnishings found{.from = repository.checkout.empty() ? main : repository.checkout,
                      .trees = trees_dir(settings, repository.project)};
    const auto warn_missing = [&](std::string_view key, const std::string& given) {
        console.warn(formatted("nothing to {}: there is no {} in {}", key, given,
                               show_path(found.from.empty() ? repository.project : found.from)));
    };
    for (const std::string& given : settings.link) {
        // The main checkout comes first, because it outlasts any tree.
        const fs::path from = expand("link", main, given).empty() ? found.from : main;
        const Strings paths = expand("link", from, given);
        for (const std::string& path : paths) {
            if (!leads_into_trees(found, from, path)) {
                found.links[path] = from / path;
            }
        }
        if (paths.empty()) {
            warn_missing("link", given);
        }
    }
    for (const std::string& given : settings.copy) {
        const Strings paths = expand("copy", found.from, given);
        append(found.copies, paths);
        if (paths.empty() && !std::ranges::contains(config::Settings().copy, tidy(given))) {
            warn_missing("copy", given);
        }
    }
    append(found.copies, included_paths(found.from));
    return found;
}

void furnish(const Furnishings& furnishings, const fs::path& common_dir, store::Tree& tree, Console& console) {
    if (!furnishings.links.empty()) {
        make_links(furnishings, common_dir, tree, console);
    }
    for (const std::string& path : furnishings.copies) {
        console.progress("Copying " + path);
        try {
            copy_path(furnishings, path, tree);
        } catch (const fs::filesystem_error& error) {
            throw Error(formatted("cannot copy {}: {}", show_path(error.path1()), error.code().message()));
        }
    }
    console.progress("");
}

} // namespace roost::workspace
