#include "roost/workspace/trash.h"

#include <array>
#include <unistd.h>

#include "roost/store/fields.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"
#include "roost/workspace/commit_graph.h"

namespace roost::workspace {
namespace {

constexpr std::array stage_files{"removing.json", "entry.json", "restoring.json", "purging.json"};
constexpr int current_format = 1;

template <class Io, class Entry>
void entry_fields(Io& io, Entry& entry) {
    io.time("time", entry.time);
    io("automatic", entry.automatic);
    io("reason", entry.reason);
    io("takes_tree", entry.takes_tree);
    io("takes_record", entry.takes_record);
    io("loose_files", entry.loose_files);
    io("tip", entry.tip);
    io("branch_settings", entry.branch_settings);
    io("head", entry.head);
    io("head_branch", entry.head_branch);
    io("content", entry.content);
    io("disposable", entry.disposable);
    io("ignored", entry.ignored);
    io("saved", entry.saved);
}

std::optional<TrashEntry> read_entry(const fs::path& folder, TrashStage stage) {
    TrashEntry entry{.name = folder.filename(), .stage = stage};
    try {
        const auto text = read_file_if_present(entry.file());
        if (!text) {
            return std::nullopt;
        }
        const Json json = parse_json(*text, entry.file());
        store::FieldReader reader(json);
        entry_fields(reader, entry);
        entry.record = store::record_from_text(dump_json(json.at("record")), entry.file());
        return json.at("format") == current_format ? std::optional(entry) : std::nullopt;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

std::vector<TrashEntry> read_entries(std::initializer_list<TrashStage> stages) {
    std::vector<TrashEntry> entries;
    for (const fs::path& folder : list_dir(trash_dir())) {
        for (const TrashStage stage : stages) {
            if (auto entry = read_entry(folder, stage)) {
                entries.push_back(std::move(*entry));
            }
        }
    }
    return entries;
}

fs::path beside_trees(const TrashEntry& entry) {
    return entry.record.tree->path.parent_path() / ".trash" / entry.name;
}

int try_move(const fs::path& from, const fs::path& to) {
    make_private_dir(to.parent_path());
    return platform::rename_no_replace(from, to);
}

void check_moved(int error, const fs::path& from, const fs::path& to) {
    if (error != 0) {
        errno = error;
        throw_errno(formatted("cannot move {} to {}", show_path(from), show_path(to)));
    }
}

} // namespace

fs::path TrashEntry::folder() const {
    return trash_dir() / name;
}

fs::path TrashEntry::file() const {
    return folder() / stage_files.at(static_cast<std::size_t>(stage));
}

fs::path TrashEntry::trashed_admin() const {
    return (record.git_dir.empty() ? folder() : record.git_dir) / "roost-trash" / name;
}

fs::path TrashEntry::trashed_record() const {
    return state_dir() / "removed" / name;
}

fs::path TrashEntry::trashed_tree() const {
    return path_taken(folder() / "elsewhere") ? beside_trees(*this) : folder() / "tree";
}

bool TrashEntry::expired() const {
    return path_taken(folder() / "expired");
}

fs::path trash_dir() {
    return data_dir() / "trash";
}

FileLock lock_removals() {
    return FileLock(make_private_dir(run_dir() / "locks") / "removals");
}

TrashEntry new_entry(const store::Record& record, const std::string& reason, Time time) {
    const std::string stamp = replace_all(replace_all(format_time(time), "-", ""), ":", "");
    return {.name = stamp + "-" + record.id, .time = time, .reason = reason, .record = record};
}

void write_entry(const TrashEntry& entry) {
    Json json;
    store::FieldWriter writer(json);
    entry_fields(writer, entry);
    json["format"] = current_format;
    json["record"] = parse_json(store::record_to_text(entry.record), "the record");
    make_private_dir(entry.folder());
    write_file(entry.file(), dump_json(json, true) + "\n");
}

void set_stage(TrashEntry& entry, TrashStage stage) {
    const fs::path before = entry.file();
    entry.stage = stage;
    fs::rename(before, entry.file());
}

std::vector<TrashEntry> list_trash() {
    return read_entries({TrashStage::trashed});
}

std::vector<TrashEntry> unfinished_entries() {
    return read_entries({TrashStage::removing, TrashStage::restoring, TrashStage::purging});
}

void move_path(const fs::path& from, const fs::path& to) {
    check_moved(try_move(from, to), from, to);
}

void move_to_trash(const TrashEntry& entry, const fs::path& below) {
    const auto within = [&](const fs::path& folder) { return below.empty() ? folder : folder / below; };
    const fs::path from = within(entry.record.tree->path);
    int error = try_move(from, within(entry.trashed_tree()));
    if (error == EXDEV) {
        write_file(entry.folder() / "elsewhere", "");
        write_file(make_private_dir(beside_trees(entry).parent_path()) / ".gitignore", "*\n");
        error = try_move(from, within(entry.trashed_tree()));
    }
    check_moved(error, from, within(entry.trashed_tree()));
}

Outcome update_refs(const git::Git& git, const std::string& commands) {
    if (commands.empty()) {
        return {};
    }
    Command command = git.command({"update-ref", "--no-deref", "-m", "roost", "--stdin"});
    // Input that is cut short lacks the last word, and git then changes nothing.
    command.input = "start\n" + commands + "commit\n";
    command.own_session = true;
    return run(command);
}

void drop_saved_refs(const TrashEntry& entry, std::string_view except) {
    std::string commands;
    for (const auto& [name, commit] : entry.saved) {
        commands += name.starts_with(except) ? "" : formatted("delete {}{}\n", entry.saved_prefix(), name);
    }
    if (path_taken(entry.record.git_dir)) {
        if (const Outcome outcome = update_refs(literal_git_dir(entry.record.git_dir), commands); !outcome.ok()) {
            throw Error(formatted("cannot delete {}: {}", entry.saved_prefix(), outcome.reason()));
        }
    }
}

void drop_entry(const TrashEntry& entry) {
    for (const fs::path& path : list_dir(entry.folder())) {
        if (path != entry.file()) {
            unlink(path.c_str());
        }
    }
    unlink(entry.file().c_str());
    rmdir(entry.folder().c_str());
}

fs::path trash_files(const store::Record& record, const Strings& paths_below_tree, const std::string& reason) {
    TrashEntry entry = new_entry(record, reason, now());
    entry.stage = TrashStage::trashed;
    entry.loose_files = true;
    entry.ignored = paths_below_tree;
    write_entry(entry);
    for (const fs::path path : paths_below_tree) {
        move_to_trash(entry, path.has_filename() ? path : path.parent_path());
    }
    return entry.trashed_tree();
}

} // namespace roost::workspace
