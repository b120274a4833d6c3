#include "roost/workspace/starting_point.h"

#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::workspace {
namespace {

constexpr std::string_view heads = "refs/heads/";

std::string without(const std::string& name, std::string_view prefix) {
    return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

std::string on_origin(const std::string& branch) {
    return "refs/remotes/origin/" + branch;
}

/// Writes only the ref that `refspec` names, whatever the user's config says.
Outcome fetch_ref(const Source& source, const std::string& remote, const std::string& refspec, Console& console) {
    console.progress("Fetching from " + remote);
    // Two fetches into one ref would fail on its lock.
    const FileLock lock = git::lock_repository(source.repository.common_dir / "FETCH_HEAD");
    const git::Git git = isatty(0) != 0 && isatty(2) != 0 ? source.git : source.git.unattended(5min);
    Outcome outcome = git.attempt({"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules",
                                   "--no-write-fetch-head", "--refmap=", "--", remote, refspec});
    console.progress("");
    // Git follows the cause with general advice.
    outcome.err = outcome.err.substr(0, outcome.err.find("fatal: Could not read from remote"));
    return outcome;
}

Outcome fetch_branch(const Source& source, const std::string& name, Console& console,
                     const std::string& remote = "origin") {
    return fetch_ref(source, remote, formatted("+{0}{1}:refs/remotes/{2}/{1}", heads, name, remote), console);
}

bool is_branch_name(const Source& source, const std::string& name) {
    return name != "HEAD" && !name.starts_with('-') &&
           source.git.attempt({"check-ref-format", formatted("{}{}", heads, name)}).ok();
}

std::optional<StartingPoint> first_of(const Source& source, const Strings& revisions) {
    for (const std::string& revision : revisions) {
        if (const auto commit = source.git.resolve_commit(revision)) {
            return StartingPoint{.commit = *commit, .revision = revision};
        }
    }
    return std::nullopt;
}

/// Origin's branch, or after a failed fetch what was last seen of it.
std::optional<StartingPoint> freshly_fetched(const Source& source, const std::string& name, Console& console) {
    if (const Outcome fetched = fetch_branch(source, name, console); !fetched.ok()) {
        console.warn(
            formatted("cannot fetch {} from origin, so this may not be the newest: {}", name, fetched.reason()));
    }
    return first_of(source, {on_origin(name), std::string(heads) + name});
}

StartingPoint from_fetched_main(const Source& source, const config::Settings& settings, Console& console) {
    const git::Refs refs = git::list_refs(source.git, {"refs/heads/main", "refs/heads/master", "refs/remotes/origin/"});
    const std::string found = git::find_main_branch(refs, settings.main_branch, source.main_hint).name;
    const std::string name = !found.empty() ? found : (source.main_hint.empty() ? "main" : source.main_hint);
    const auto point = freshly_fetched(source, name, console);
    return point ? *point : from_head(source);
}

/// In a clone of a fork, requests live on another remote than origin.
std::string remote_of(const Source& source, const forge::Request& request) {
    std::string chosen;
    for (const std::string& line :
         split(source.git.attempt({"config", "--get-regexp", R"(^remote\..*\.url$)"}).out, '\n')) {
        const std::string key = line.substr(0, line.find(' '));
        const fs::path url = replace_all(line.substr(key.size()), ":", "/");
        const std::string name = url.extension() == ".git" ? url.stem() : url.filename();
        const std::string slug = formatted("/{}/{}/", url.parent_path().filename().string(), name);
        if (chosen != "origin" && to_lower(request.url).contains(to_lower(slug))) {
            chosen = key.substr(7, key.size() - 11);
        }
    }
    return chosen.empty() ? "origin" : chosen;
}

std::string fetch_head(const Source& source, const forge::Request& request, const std::string& remote,
                       Console& console) {
    const char* kind = request.url.contains("/merge_requests/") ? "merge-requests" : "pull";
    const std::string landing = "refs/roost-fetch/" + random_hex(8);
    const Outcome fetched =
        fetch_ref(source, remote, formatted("refs/{}/{}/head:{}", kind, request.number, landing), console);
    const auto head = source.git.resolve_commit(fetched.ok() ? landing : request.head_commit);
    source.git.attempt({"update-ref", "-d", landing});
    if (!head) {
        throw Error(formatted("cannot fetch request #{} from {}: {}", request.number, remote, fetched.reason()));
    }
    return *head;
}

/// Whether the name can stand for `head` without moving a branch. Throws if its branch holds other work.
bool can_hold(const Source& source, const std::string& name, const std::string& head, int number) {
    const auto branches = branches_like(source.git, name);
    const auto branch = branches.find(name);
    if (branch == branches.end() || !branch->second.tree.empty()) {
        return branch == branches.end();
    }
    const auto extra = parse_integer(source.git.line({"rev-list", "--count", branch->second.tip, "^" + head, "--"}));
    if (extra != 0) {
        throw Error(formatted("the branch {} has {} that request #{} lacks", name,
                              count_of(extra.value_or(0), "commit"), number),
                    formatted("Work on it as it stands with --branch {}, or rename it.", shell_quote(name)));
    }
    return branch->second.tip == head;
}

} // namespace

Source::Source(git::Repository found)
    : repository(std::move(found)), git(repository.checkout.empty() ? repository.common_dir : repository.checkout) {
    // With --revs-only, a name that does not resolve ends the answer instead of failing it.
    Strings lines = split(git.output({"rev-parse", "--git-path", "hooks/post-checkout", "--revs-only", "HEAD^{commit}",
                                      "--symbolic-full-name", "main-worktree/HEAD"}),
                          '\n');
    for (; !lines.back().ends_with("/post-checkout") || lines.back().starts_with(heads); lines.pop_back()) {
        if (lines.back().starts_with(heads)) {
            main_hint = without(lines.back(), heads);
        } else if (!lines.back().ends_with("HEAD")) {
            head = lines.back();
        }
    }
    checkout_hook = git.dir() / join(lines, "\n");
}

std::map<std::string, Branch> branches_like(const git::Git& git, const std::string& prefix) {
    const Strings fields = split(git.output({"for-each-ref", "--format=%(refname)%00%(objectname)%00%(worktreepath)%00",
                                             formatted("{}{}*", heads, prefix)}),
                                 '\0');
    std::map<std::string, Branch> branches;
    for (std::size_t at = 0; at + 2 < fields.size(); at += 3) {
        branches[without(without(fields[at], "\n"), heads)] = {fields[at + 1], fields[at + 2]};
    }
    return branches;
}

StartingPoint from_head(const Source& source) {
    if (source.head.empty()) {
        throw Error(formatted("cannot make a tree: {} has no commit to start from", show_path(source.git.dir())),
                    "Make a first commit.");
    }
    return {.commit = source.head};
}

StartingPoint from_base(const Source& source, const config::Settings& settings, const std::string& base, bool fetch,
                        Console& console) {
    const std::string revision = base.empty() && !fetch ? settings.base : base;
    const bool fresh = fetch || (settings.fetch && (base.empty() || base.starts_with("origin/")));
    if (revision.empty()) {
        return fresh ? from_fetched_main(source, settings, console) : from_head(source);
    }
    const std::string name = without(revision, "origin/");
    auto point = fresh && is_branch_name(source, name) ? freshly_fetched(source, name, console) : std::nullopt;
    if (point || (point = first_of(source, {revision, on_origin(revision)}))) {
        return *point;
    }
    from_head(source);
    throw Error(formatted("the base \"{}\" names no commit in {}", revision, show_path(source.git.dir())),
                "Give a branch, a tag or a commit; add --fetch for a branch that is new on origin.");
}

StartingPoint from_branch(const Source& source, const std::string& given, Console& console) {
    const std::string name = without(given, "origin/");
    if (!is_branch_name(source, name)) {
        throw Error(formatted("\"{}\" cannot be a branch's name", given), "", Exit::usage);
    }
    if (const auto branches = branches_like(source.git, name); branches.contains(name)) {
        return {.commit = branches.at(name).tip, .branch = name, .owns_branch = false};
    }
    const Outcome fetched = fetch_branch(source, name, console);
    const auto commit = source.git.resolve_commit(on_origin(name));
    if (!commit) {
        throw Error(formatted("there is no branch {} here, and origin did not give one: {}", name, fetched.reason()),
                    "To start on a new branch, use --name.");
    }
    if (!fetched.ok()) {
        console.warn(formatted("cannot fetch {}, so it starts as last seen on origin: {}", name, fetched.reason()));
    }
    return {.commit = *commit, .branch = name, .owns_branch = false, .upstream = "origin"};
}

StartingPoint from_request(const Source& source, const forge::Request& request, Console& console) {
    const std::string remote = remote_of(source, request);
    const std::string head = fetch_head(source, request, remote, console);
    if (!request.from_fork && is_branch_name(source, request.head_branch) &&
        can_hold(source, request.head_branch, head, request.number)) {
        // The branch of a request that has ended may be gone, and then there is nothing to track.
        const bool tracked = fetch_branch(source, request.head_branch, console, remote).ok();
        return {.commit = head, .branch = request.head_branch, .owns_branch = false, .upstream = tracked ? remote : ""};
    }
    std::string name = formatted("pr-{}", request.number);
    for (int attempt = 2; !can_hold(source, name, head, request.number); ++attempt) {
        name = formatted("pr-{}-{}", request.number, attempt);
    }
    return {.commit = head, .branch = name, .owns_branch = !branches_like(source.git, name).contains(name)};
}

} // namespace roost::workspace
