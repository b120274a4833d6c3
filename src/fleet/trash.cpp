#include "roost/fleet/trash.h"

#include <algorithm>
#include <set>

#include "roost/config/pending.h"
#include "roost/config/settings.h"
#include "roost/fleet/removal.h"
#include "roost/ipc/client.h"
#include "roost/store/status.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/platform.h"
#include "roost/workspace/discard.h"
#include "roost/workspace/revive.h"
#include "roost/workspace/trash_space.h"

namespace roost::fleet {
namespace {

using workspace::TrashEntry;
using Entries = std::vector<TrashEntry>;

void finish_interrupted(Console& console) {
    if (const Strings ids = workspace::finish_interrupted(console); !ids.empty()) {
        ipc::reload(ids);
    }
}

/// When entries lose their files, by their project's settings.
class Expiry {
public:
    Time of(const TrashEntry& entry) {
        const fs::path& project = entry.record.project;
        if (!m_days.contains(project)) {
            m_days[project] =
                config::is_pending(project, {"retention_days"}) ? 0 : config::load_settings(project).retention_days;
        }
        const std::int64_t days = std::min<std::int64_t>(m_days[project], 100'000);
        return days == 0 ? 0 : entry.time + days * Duration(24h).count();
    }

private:
    std::map<fs::path, std::int64_t> m_days;
};

std::string resolve_trashed(const std::string& given, const Entries& entries) {
    std::set<std::string> ids;
    for (const TrashEntry& entry : entries) {
        ids.insert(entry.record.id);
    }
    Strings matches;
    std::ranges::copy_if(ids, std::back_inserter(matches),
                         [&](const std::string& id) { return id.starts_with(given); });
    if (ids.contains(given) || matches.size() == 1) {
        return matches.front();
    }
    if (!matches.empty()) {
        throw Error(formatted("\"{}\" could be {}", given, join(matches, ", ")), "Give more of the id.");
    }
    const std::string suggestion = did_you_mean(given, {ids.begin(), ids.end()});
    throw Error(formatted("the trash holds no agent called {}", given),
                suggestion.empty() ? "`roost trash` lists what can come back." : suggestion);
}

/// Newest first: an agent's tree and its record may have gone at different times.
Entries entries_of_agent(const std::string& given, Entries entries) {
    // An entry's own name reaches past a later agent with the same id.
    const auto named = std::ranges::find(entries, given, &TrashEntry::name);
    const std::string id = named == entries.end() ? resolve_trashed(given, entries) : named->record.id;
    entries.erase(named == entries.end() ? named : named + 1, entries.end());
    std::erase_if(entries, [&](const TrashEntry& entry) { return entry.record.id != id; });
    std::ranges::reverse(entries);
    const Time created = entries.front().record.created;
    std::erase_if(entries, [&](const TrashEntry& entry) { return entry.record.created != created; });
    // Each tree stood at the same path, so only the newest can come back.
    const auto tree = std::ranges::find_if(entries, &TrashEntry::takes_tree);
    entries.erase(tree == entries.end() ? tree : tree + 1, entries.end());
    return entries;
}

Entries last_removal(Entries entries) {
    std::erase_if(entries, [](const TrashEntry& entry) { return entry.automatic || entry.expired(); });
    if (entries.empty()) {
        throw Error("there is no removal to undo", "`roost trash` lists what can come back.");
    }
    const Time last = entries.back().time;
    std::erase_if(entries, [&](const TrashEntry& entry) { return entry.time != last; });
    return entries;
}

} // namespace

void settle_interrupted(Console& console) {
    if (!workspace::unfinished_entries().empty()) {
        const FileLock lock = workspace::lock_removals();
        finish_interrupted(console);
    }
}

FileLock begin_removals(Console& console) {
    FileLock lock = workspace::lock_removals();
    ipc::call("tidy_trash", Json::object());
    finish_interrupted(console);
    return lock;
}

void discard_damaged_record(const std::string& id, Console& console) {
    if (store::is_live(store::load_status(id).state)) {
        throw Error(id + " is still running", formatted("End it first: `roost kill {}`.", id));
    }
    const FileLock lock = begin_removals(console);
    TrashEntry entry = workspace::new_entry({.id = id}, "damaged", now());
    entry.takes_record = true;
    workspace::write_entry(entry);
    workspace::move_path(store::record_dir(id), entry.trashed_record());
    workspace::finish_discard(entry);
    ipc::reload({id});
}

Strings undo(const std::string& id, Console& console) {
    const FileLock lock = begin_removals(console);
    Entries entries = workspace::list_trash();
    std::erase_if(entries, [](const TrashEntry& entry) { return entry.loose_files; });
    Strings back;
    std::vector<Error> failures;
    for (const TrashEntry& entry : id.empty() ? last_removal(entries) : entries_of_agent(id, entries)) {
        console.progress("bringing back " + entry.record.id);
        try {
            workspace::revive(entry, console);
            append(back, std::ranges::contains(back, entry.record.id) ? Strings{} : Strings{entry.record.id});
        } catch (const Error& error) {
            failures.push_back(error);
        }
    }
    console.progress("");
    ipc::reload(back);
    if (failures.empty()) {
        return back;
    }
    if (!back.empty()) {
        console.note("brought back " + join(back, ", "));
    }
    std::for_each(failures.begin() + 1, failures.end(), [&](const Error& error) { console.warn(error.what()); });
    throw Error(failures.front());
}

std::vector<TrashItem> trash_items(const Strings& ids, Console& console) {
    settle_interrupted(console);
    const Entries entries = workspace::list_trash();
    Strings wanted;
    for (const std::string& id : ids) {
        wanted.push_back(resolve_trashed(id, entries));
    }
    Expiry expiry;
    std::vector<TrashItem> items;
    for (const TrashEntry& entry : entries) {
        if (wanted.empty() || std::ranges::contains(wanted, entry.record.id)) {
            items.push_back({.entry = entry, .expires = entry.expired() ? 0 : expiry.of(entry)});
        }
    }
    parallel_for(items.size(),
                 [&](std::size_t index) { items[index].size = workspace::entry_size(items[index].entry); });
    return items;
}

void purge(const std::vector<TrashItem>& items, Console& console) {
    const FileLock lock = workspace::lock_removals();
    for (const TrashItem& item : items) {
        if (path_taken(item.entry.file())) {
            console.progress("purging " + item.entry.record.id);
            workspace::purge_entry(item.entry);
        }
    }
    console.progress("");
}

void tidy_trash(Console& console) {
    {
        const FileLock lock = workspace::lock_removals();
        finish_interrupted(console);
    }
    platform::lower_priority();
    Expiry expiry;
    Strings problems;
    const auto for_each_entry = [&](const std::function<void(const TrashEntry&)>& chore) {
        for (const TrashEntry& entry : workspace::list_trash()) {
            try {
                chore(entry);
            } catch (const std::exception& error) {
                // One that was undone or purged meanwhile is no problem.
                append(problems, path_taken(entry.file()) ? Strings{entry.name + ": " + error.what()} : Strings{});
            }
        }
    };
    for_each_entry([&](const TrashEntry& entry) {
        if (const Time time = entry.expired() ? 0 : expiry.of(entry); time != 0 && time < now()) {
            workspace::expire_entry(entry);
        }
    });
    for_each_entry(workspace::free_space);
    if (!problems.empty()) {
        throw Error("cannot tidy all of the trash:\n" + join(problems, "\n"));
    }
}

} // namespace roost::fleet
