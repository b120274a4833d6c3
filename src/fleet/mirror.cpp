#include <fcntl.h>
#include <unistd.h>

#include "roost/fleet/records.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/lines.h"
#include "roost/util/paths.h"

namespace roost::fleet {
namespace {

/// A repository could link these names to a place that is tracked or shared.
fs::path make_real_dir(const fs::path& folder) {
    if (fs::is_symlink(folder)) {
        throw Error(formatted("cannot mirror into {}: it is a link", show_path(folder)),
                    "Make it a folder, or set `mirror = false`.");
    }
    return make_private_dir(folder);
}

/// The copy of an earlier agent with the same id is set aside under its starting time.
fs::path mirror_folder(const store::Record& record) {
    const fs::path folder = make_real_dir(make_real_dir(record.project / ".roost") / "sessions") / record.id;
    const Json meta = parse_line(read_bytes(folder / "meta.json", 0, size_of_file(folder / "meta.json")));
    if (const Time started = parse_time(string_at(meta, "started")); started != 0 && started != record.created) {
        fs::rename(folder, formatted("{}@{}", folder.string(), replace_all(format_time(started), ":", "")));
    }
    if (!path_taken(make_real_dir(folder) / ".gitignore")) {
        write_file(folder / ".gitignore", "*\n");
    }
    return folder;
}

/// Copies only the end of a file that has grown. Its last few bytes may have changed, as a JSON array's do.
void copy_growth(const fs::path& from, const fs::path& to) {
    constexpr std::uint64_t loose_end = 3;
    constexpr std::size_t piece = 1 << 20;
    std::uint64_t offset = std::max(size_of_file(to), loose_end) - loose_end;
    if (fingerprint_before(from, offset) != fingerprint_before(to, offset)) {
        offset = 0;
    }
    const Fd copy = open_file(to, O_WRONLY | O_CREAT | O_NOFOLLOW);
    lseek(copy.get(), static_cast<off_t>(offset), SEEK_SET);
    for (std::string bytes; !(bytes = read_bytes(from, offset, piece)).empty(); offset += bytes.size()) {
        write_all(copy.get(), bytes, to);
    }
    fs::resize_file(to, offset);
}

void copy_whole(const fs::path& from, const fs::path& to) {
    write_file(to, read_file(from));
}

void copy_if_changed(const fs::path& from, const fs::path& to, void (*copy)(const fs::path&, const fs::path&)) {
    std::error_code missing;
    const fs::file_time_type time = fs::last_write_time(from, missing);
    if (!missing && (fs::last_write_time(to, missing) != time || size_of_file(to) != size_of_file(from))) {
        copy(from, to);
        fs::last_write_time(to, time);
    }
}

} // namespace

void mirror_record(const store::Record& record) {
    if (record.project == record.git_dir || !path_taken(record.project)) {
        return;
    }
    const fs::path from = store::record_dir(record.id);
    const fs::path to = mirror_folder(record);
    for (const char* name : {"meta.json", "state.json", "config-snapshot.toml", "agent.log"}) {
        copy_if_changed(from / name, to / name, copy_whole);
    }
    for (const char* name : {"conversation.json", "events.jsonl", "session.log", "trace.jsonl", "checkpoints.jsonl"}) {
        copy_if_changed(from / name, to / name, copy_growth);
    }
}

} // namespace roost::fleet
