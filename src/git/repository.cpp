#include "roost/git/repository.h"

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::git {
namespace {

/// The main checkout as seen from a linked tree or a git folder. `worktree list` gets it wrong for a submodule.
fs::path main_checkout(const fs::path& common_dir) {
    if (common_dir.filename() == ".git") {
        return common_dir.parent_path();
    }
    const Outcome configured = Git(common_dir).attempt({"config", "-z", "--file", "config", "core.worktree"});
    return configured.ok() ? fs::weakly_canonical(common_dir / split(configured.out, '\0').at(0)) : common_dir;
}

} // namespace

std::optional<Repository> find_repository(const fs::path& dir) {
    if (!find_program("git")) {
        return std::nullopt;
    }
    const Git git(dir);
    const Strings queries{"--git-common-dir", "--git-dir", "--show-toplevel"};
    const auto ask = [&](Strings args) {
        args.insert(args.begin(), {"rev-parse", "--path-format=absolute"});
        return git.attempt(args);
    };
    // Outside a work tree the last query fails, after the others were answered.
    const Outcome outcome = ask(queries);
    Strings paths = split(outcome.out, '\n');
    if (paths.empty() && outcome.err.contains("not a git repository (or any")) {
        return std::nullopt;
    }
    if (paths.empty()) {
        throw Error(formatted("git cannot use the repository at {}: {}", show_path(dir), outcome.reason()));
    }
    if (paths.size() != (outcome.ok() ? 3 : 2)) {
        // A path holds a newline, and rev-parse has no -z.
        paths.clear();
        for (const std::string& query : queries) {
            if (const Outcome one = ask({query}); one.ok()) {
                paths.push_back(one.out.substr(0, one.out.size() - 1));
            }
        }
    }
    Repository repository{.common_dir = fs::canonical(paths.at(0))};
    if (paths.size() == 3) {
        repository.checkout = fs::canonical(paths[2]);
        const fs::path prefix = fs::canonical(dir).lexically_relative(repository.checkout);
        repository.prefix = prefix == "." ? "" : prefix;
    }
    const bool in_main = !repository.checkout.empty() && fs::canonical(paths.at(1)) == repository.common_dir;
    repository.project = in_main ? repository.checkout : main_checkout(repository.common_dir);
    return repository;
}

FileLock lock_repository(const fs::path& common_dir) {
    return FileLock(make_private_dir(run_dir() / "locks") / fingerprint(common_dir.native()));
}

std::vector<Worktree> list_worktrees(const Git& git) {
    std::vector<Worktree> trees;
    for (const std::string& line : split(git.output({"worktree", "list", "--porcelain", "-z"}), '\0')) {
        const std::string label = line.substr(0, line.find(' '));
        const std::string value = line.substr(std::min(label.size() + 1, line.size()));
        if (label == "worktree") {
            trees.push_back({.path = value});
        } else if (label == "HEAD" && value.find_first_not_of('0') != std::string::npos) {
            trees.back().head = value;
        } else if (label == "branch") {
            trees.back().branch = value.starts_with("refs/heads/") ? value.substr(11) : value;
        } else {
            trees.back().bare |= label == "bare";
            trees.back().locked |= label == "locked";
            trees.back().missing |= label == "prunable";
        }
    }
    return trees;
}

Refs list_refs(const Git& git, const Strings& prefixes) {
    Strings args{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"};
    append(args, prefixes);
    Refs refs;
    for (const std::string& line : split(git.output(args), '\n')) {
        const Strings fields = split(line, ' ');
        refs[fields.at(0)] = {fields.at(1), fields.size() > 2 ? fields[2] : ""};
    }
    return refs;
}

MainBranch find_main_branch(const Refs& refs, const std::string& configured, const std::string& fallback) {
    const std::string origin = "refs/remotes/origin/";
    const auto look_up = [&](const std::string& name) { return refs.contains(name) ? refs.at(name) : Ref{}; };
    const auto branch = [&](const std::string& name) {
        return MainBranch{name, look_up("refs/heads/" + name).target, look_up(origin + name).target};
    };
    if (!configured.empty()) {
        return branch(configured);
    }
    const std::string head = look_up(origin + "HEAD").symbolic;
    for (const std::string& name :
         Strings{head.starts_with(origin) ? head.substr(origin.size()) : "", "main", "master", fallback}) {
        if (MainBranch found = branch(name); !found.local.empty() || !found.remote.empty()) {
            return found;
        }
    }
    return {};
}

} // namespace roost::git
