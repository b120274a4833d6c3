#include "roost/store/retention.h"

#include "roost/config/settings.h"
#include "roost/fleet/records.h"
#include "roost/fleet/removal.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/workspace/landed.h"

namespace roost::fleet {
namespace {

using Records = std::vector<store::Record>;

/// Written as a record expires, so that one which `undo` brings back gets the full time again.
fs::path expiry_note(const std::string& id) {
    return store::record_dir(id) / ".expired";
}

bool is_due(store::Record record, std::int64_t retention_days) {
    record.ended = std::max(record.ended, parse_time(read_file_if_present(expiry_note(record.id)).value_or("")));
    return is_past_retention(record, store::load_status(record.id), retention_days, now());
}

/// Of records with a tree in one repository, those whose branch is gone, has landed, or never got a commit.
Strings without_unlanded_work(const config::Settings& settings, const Records& records) {
    const git::Git repository(records.front().git_dir);
    const git::Refs refs = git::list_refs(repository);
    Strings ids;
    std::map<std::string, std::pair<Strings, std::vector<workspace::Work>>> by_main_hint;
    for (const store::Record& record : records) {
        const store::Tree& tree = *record.tree;
        const auto ref = refs.find("refs/heads/" + tree.branch);
        if (ref == refs.end() || (tree.owns_branch && ref->second.target == tree.base)) {
            ids.push_back(record.id);
        } else {
            auto& [owners, works] = by_main_hint[tree.main_hint];
            owners.push_back(record.id);
            works.push_back({.branch = tree.branch, .tip = ref->second.target, .base = tree.base});
        }
    }
    for (const auto& [hint, group] : by_main_hint) {
        const auto& [owners, works] = group;
        const auto landed = find_landed(repository, git::find_main_branch(refs, settings.main_branch, hint), works);
        for (std::size_t at = 0; at < owners.size(); ++at) {
            append(ids, landed[at] ? Strings{owners[at]} : Strings{});
        }
    }
    return ids;
}

Strings expired_in(const fs::path& project, const Records& records) {
    const config::Settings settings = config::load_settings(project);
    Strings ids;
    Records with_branch;
    for (const store::Record& record : records) {
        if (is_due(record, settings.retention_days)) {
            record.tree ? with_branch.push_back(record) : ids.push_back(record.id);
        }
    }
    if (!with_branch.empty()) {
        append(ids, without_unlanded_work(settings, with_branch));
    }
    return ids;
}

} // namespace

void expire_records(Console& console) {
    std::map<fs::path, Records> by_project;
    for (store::Record& record : store::load_records()) {
        by_project[record.project].push_back(std::move(record));
    }
    for (const auto& [project, records] : by_project) {
        try {
            RemovalRequest request{.kind = RemovalRequest::Kind::stop,
                                   .ids = expired_in(project, records),
                                   .fetch = false,
                                   .shown = false,
                                   .automatic = true,
                                   .remove_worktree = false,
                                   .remove_record = true};
            for (const std::string& id : request.ids) {
                write_file(expiry_note(id), format_time(now()) + "\n");
            }
            if (!request.ids.empty()) {
                carry_out(plan_removal(request, console), console);
            }
        } catch (const Error& error) {
            console.warn(formatted("keeping the old records of {}: {}", project.string(), error.what()));
        }
    }
}

} // namespace roost::fleet
