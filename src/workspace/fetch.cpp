#include "roost/workspace/fetch.h"

#include <algorithm>
#include <fnmatch.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::workspace {
namespace {

constexpr const char* tracking = "refs/remotes/origin/";

bool matches_any(const Strings& patterns, const std::string& ref) {
    return std::ranges::any_of(
        patterns, [&](const std::string& pattern) { return fnmatch(pattern.c_str(), ref.c_str(), 0) == 0; });
}

std::string destination(const std::string& refspec) {
    const std::size_t colon = refspec.find(':');
    return colon == std::string::npos ? "" : refspec.substr(colon + 1);
}

/// The configured refspecs, less those that would let a prune delete a local branch or a tag. None without an origin.
Strings safe_refspecs(const git::Git& git) {
    const std::string settings = git.attempt({"config", "-z", "--get-regexp", R"(^remote\.origin\.(url|fetch)$)"}).out;
    Strings refspecs;
    Strings negative;
    for (const std::string& setting : split(settings, '\0')) {
        const std::string value = setting.substr(setting.find('\n') + 1);
        if (setting.starts_with("remote.origin.fetch\n^")) {
            negative.push_back(value);
        } else if (setting.starts_with("remote.origin.fetch\n") && destination(value).starts_with(tracking)) {
            refspecs.push_back(value);
        }
    }
    if (refspecs.empty() && settings.contains("remote.origin.url\n")) {
        refspecs.push_back(formatted("+refs/heads/*:{}*", tracking));
    }
    append(refspecs, refspecs.empty() ? Strings{} : negative);
    return refspecs;
}

fs::path pruned_file(const fs::path& common_dir) {
    return state_dir() / "pruned" / fingerprint(common_dir.native());
}

/// A branch that was pushed without an upstream leaves no other trace of having been on origin.
void remember_pruned(const fs::path& common_dir, const git::Refs& before, const git::Refs& after) {
    constexpr Duration kept_for = 24h * 90;
    std::map<std::string, Time> pruned = pruned_refs(common_dir);
    bool changed = false;
    for (const auto& [name, ref] : before) {
        if (!after.contains(name)) {
            pruned[name] = now();
            changed = true;
        }
    }
    if (changed) {
        std::string text;
        for (const auto& [name, time] : pruned) {
            text += now() - time < kept_for.count() ? formatted("{} {}\n", name, format_time(time)) : "";
        }
        make_private_dir(pruned_file(common_dir).parent_path());
        write_file(pruned_file(common_dir), text);
    }
}

Fetched fetch(const fs::path& common_dir, Duration timeout) {
    // A relative URL starts at the main checkout.
    const git::Git git = git::Git(common_dir.filename() == ".git" ? common_dir.parent_path() : common_dir)
                             .with_env("GIT_DIR", common_dir);
    const Strings refspecs = safe_refspecs(git);
    if (refspecs.empty()) {
        return {};
    }
    // Two fetches at once would fail on each other's ref locks.
    const FileLock lock(make_private_dir(run_dir() / "locks") / ("fetch-" + fingerprint(common_dir.native())));
    const git::Refs before = git::list_refs(git, {tracking});
    Strings args{"fetch",     "--quiet",
                 "--prune",   "--no-prune-tags",
                 "--no-tags", "--no-write-fetch-head",
                 "--refmap=", "--no-recurse-submodules",
                 "origin"};
    append(args, refspecs);
    if (const Outcome outcome = git.unattended(timeout).attempt(args); !outcome.ok()) {
        return {.problem = outcome.reason().substr(0, outcome.reason().find('\n'))};
    }
    remember_pruned(common_dir, before, git::list_refs(git, {tracking}));
    Fetched fetched;
    for (const std::string& refspec : refspecs) {
        if (refspec.starts_with('^')) {
            fetched.excluded.push_back(replace_all(refspec.substr(1), "refs/heads/", tracking));
        } else {
            fetched.covered.push_back(destination(refspec));
        }
    }
    return fetched;
}

} // namespace

bool Fetched::confirms(const std::string& ref) const {
    return matches_any(covered, ref) && !matches_any(excluded, ref);
}

Fetched fetch_with_prune(const fs::path& common_dir, Duration timeout) {
    try {
        return fetch(common_dir, timeout);
    } catch (const std::exception& error) {
        return {.problem = error.what()};
    }
}

std::map<std::string, Time> pruned_refs(const fs::path& common_dir) {
    std::map<std::string, Time> pruned;
    for (const std::string& line : split(read_file_if_present(pruned_file(common_dir)).value_or(""), '\n')) {
        if (const Strings fields = split(line, ' '); fields.size() == 2) {
            pruned[fields[0]] = parse_time(fields[1]);
        }
    }
    return pruned;
}

} // namespace roost::workspace
