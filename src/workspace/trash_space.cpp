#include "roost/workspace/trash_space.h"

#include <fcntl.h>
#include <fstream>
#include <set>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/commit_graph.h"
#include "roost/workspace/tree_check.h"
#include "roost/workspace/tree_files.h"
#include "roost/workspace/tree_users.h"

namespace roost::workspace {
namespace {

using Stat = struct stat;

/// All zero if there is no such file.
Stat stat_of(const fs::path& path) {
    Stat status{};
    lstat(path.c_str(), &status);
    return status;
}

/// Follows no link and enters no mount. A folder for which `spared` holds stays, and so do those above it.
void erase_folder(const fs::path& folder, dev_t device, const std::function<bool(const fs::path&)>& spared) {
    const Stat status = stat_of(folder);
    if (!S_ISDIR(status.st_mode) || status.st_dev != device) {
        return;
    }
    chmod(folder.c_str(), status.st_mode | S_IRWXU); // some package caches are read-only
    if (spared(folder)) {
        return;
    }
    for (const fs::path& path : list_dir(folder)) {
        if (unlink(path.c_str()) != 0) {
            erase_folder(path, device, spared);
        }
    }
    rmdir(folder.c_str());
}

void erase_folder(
    const fs::path& folder, const std::function<bool(const fs::path&)>& spared = [](auto&) { return false; }) {
    erase_folder(folder, stat_of(folder).st_dev, spared);
}

/// A submodule's checkout does not count: its objects are elsewhere.
bool holds_objects(const fs::path& folder) {
    return is_repository(folder) && !S_ISREG(stat_of(folder / ".git").st_mode);
}

git::Git repository_for(const TrashEntry& entry) {
    return literal_history(git::Git(entry.trashed_tree())).with_env("GIT_DIR", entry.record.git_dir);
}

struct SavedFile {
    std::string blob;
    mode_t mode = 0; ///< as a checkout would have made it; zero for a link or a submodule, which are never freed
};

using SavedFiles = std::map<std::string, SavedFile>;

/// The files of the entry's commit.
SavedFiles saved_files(const TrashEntry& entry) {
    SavedFiles files;
    if (entry.content.empty()) {
        return files;
    }
    const mode_t plain = stat_of(entry.trashed_tree() / ".git").st_mode; // shows the umask of that checkout
    for (const std::string& line :
         split(repository_for(entry).output({"ls-tree", "-r", "-z", "--full-tree", entry.content}), '\0')) {
        const std::size_t tab = line.find('\t');
        if (const Strings words = split(std::string_view(line).substr(0, tab), ' '); words.at(0).starts_with("100")) {
            files[line.substr(tab + 1)] = {words.at(2), words[0] == "100755" ? plain | (plain & 0444) >> 2 : plain};
        } else {
            files[line.substr(tab + 1)] = {};
        }
    }
    return files;
}

/// Lists the saved files that the tree lacked from the start, as in a sparse checkout. Written before any is deleted.
fs::path absent_list(const TrashEntry& entry) {
    return entry.folder() / "absent";
}

class Shrinker {
public:
    explicit Shrinker(const TrashEntry& entry)
        : m_entry(entry), m_tree(entry.trashed_tree()), m_saved(saved_files(entry)) {}

    /// False if it gave way to an undo or a purge.
    bool shrink() {
        walk({});
        if (!path_taken(absent_list(m_entry))) {
            std::string absent;
            for (const auto& [path, file] : m_saved) {
                absent += m_present.contains(path) ? "" : path + '\0';
            }
            write_file(absent_list(m_entry), absent);
        }
        constexpr std::size_t batch = 2000;
        Strings paths;
        for (const auto& [path, status] : m_present) {
            if (status.st_mode == m_saved.at(path).mode && access((m_tree / path).c_str(), R_OK) == 0) {
                paths.push_back(path);
            }
        }
        for (std::size_t at = 0; at < paths.size() && !wanted_back(); at += batch) {
            delete_if_saved({paths.begin() + at, paths.begin() + std::min(at + batch, paths.size())});
        }
        return !wanted_back();
    }

private:
    const TrashEntry& m_entry;
    fs::path m_tree;
    SavedFiles m_saved;
    std::map<std::string, Stat> m_present;

    bool wanted_back() const { return !path_taken(m_entry.file()); }

    bool holds_saved_files(const fs::path& folder) const {
        const auto next = m_saved.lower_bound(folder.native() + "/");
        return next != m_saved.end() && is_within(next->first, folder);
    }

    void walk(const fs::path& below) {
        for (const fs::path& full : list_dir(m_tree / below)) {
            const fs::path path = below / full.filename();
            const Stat status = stat_of(full);
            if (!S_ISDIR(status.st_mode)) {
                if (m_saved.contains(path)) {
                    m_present[path] = status;
                }
            } else if (status.st_dev != stat_of(m_tree).st_dev || (!holds_saved_files(path) && is_repository(full))) {
                continue;
            } else if (!holds_saved_files(path) && is_disposable(m_tree, path, m_entry.disposable)) {
                erase_folder(full, [&](const fs::path& folder) { return wanted_back() || is_repository(folder); });
            } else {
                walk(path);
            }
        }
    }

    void delete_if_saved(const Strings& paths) const {
        const Strings blobs = hash_files(repository_for(m_entry), paths, false);
        for (std::size_t index = 0; index < paths.size(); ++index) {
            const bool untouched = stamp_of(m_present.at(paths[index])) == stamp_of(stat_of(m_tree / paths[index]));
            if (untouched && blobs.at(index) == m_saved.at(paths[index]).blob) {
                unlink((m_tree / paths[index]).c_str());
                for (fs::path folder = fs::path(paths[index]).parent_path();
                     !folder.empty() && rmdir((m_tree / folder).c_str()) == 0;) {
                    folder = folder.parent_path();
                }
            }
        }
    }
};

/// Reads one object of `cat-file --batch` into a file, which appears whole or not at all.
void write_blob(std::istream& objects, const fs::path& draft, const fs::path& path, mode_t mode) {
    std::string id;
    std::string type;
    std::size_t size = 0;
    if (!(objects >> id >> type >> size) || objects.get() != '\n') {
        throw Error(formatted("git cannot read the saved content of {}", path.filename().native()));
    }
    const Fd file = open_file(draft, O_WRONLY | O_CREAT | O_TRUNC);
    for (std::string piece; size > 0; size -= piece.size()) {
        piece.resize(std::min<std::size_t>(size, 1 << 20));
        if (!objects.read(piece.data(), static_cast<std::streamsize>(piece.size()))) {
            throw Error("git stopped in the middle of " + id);
        }
        write_all(file.get(), piece, path);
    }
    fchmod(file.get(), mode & 0777);
    fs::create_directories(path.parent_path());
    move_path(draft, path);
}

/// Raw bytes, as they were deleted: a checkout would put them through today's filters.
void write_blobs(const TrashEntry& entry, const SavedFiles& files) {
    const ScratchFile wanted;
    std::string ids;
    for (const auto& [path, file] : files) {
        ids += file.blob + "\n";
    }
    write_file(wanted.path(), ids);
    Pipe pipe;
    const pid_t pid = spawn(repository_for(entry).command({"cat-file", "--batch", "--buffer"}),
                            {.in = open_file(wanted.path(), O_RDONLY).get(), .out = pipe.writer.get()});
    const std::unique_ptr<const pid_t, void (*)(const pid_t*)> reaper(
        &pid, [](const pid_t* child) { waitpid(*child, nullptr, 0); });
    std::ifstream objects(formatted("/dev/fd/{}", pipe.reader.get()), std::ios::binary);
    pipe = Pipe();
    const fs::path tree = entry.trashed_tree();
    for (const auto& [path, file] : files) {
        write_blob(objects, tree / (".draft-" + entry.name), tree / path, file.mode);
    }
}

} // namespace

FileLock lock_entry(const TrashEntry& entry) {
    return FileLock(entry.folder() / "lock");
}

void free_space(const TrashEntry& entry) {
    const fs::path done = entry.folder() / "freed";
    if (!entry.takes_tree || path_taken(done) || entry.expired() || !path_taken(entry.trashed_tree())) {
        return;
    }
    const FileLock lock = lock_entry(entry);
    if (path_taken(entry.file()) && !find_tree_users({entry.trashed_tree()}, {})[0] && Shrinker(entry).shrink()) {
        write_file(done, "");
    }
}

void refill_tree(const TrashEntry& entry) {
    fs::remove(entry.folder() / "freed");
    const auto absent = read_file_if_present(absent_list(entry));
    if (!absent) {
        return;
    }
    const fs::path tree = entry.trashed_tree();
    SavedFiles files = saved_files(entry);
    for (const std::string& path : split(*absent, '\0')) {
        files.erase(path);
    }
    std::erase_if(files, [&](const auto& file) { return file.second.mode == 0 || path_taken(tree / file.first); });
    fs::remove(tree / (".draft-" + entry.name));
    write_blobs(entry, files);
}

void expire_entry(const TrashEntry& entry) {
    const FileLock lock = lock_entry(entry);
    if (!path_taken(entry.file())) {
        return;
    }
    write_file(entry.folder() / "expired", "");
    erase_folder(entry.trashed_tree(), holds_objects);
    erase_folder(entry.trashed_admin());
    erase_folder(entry.trashed_record());
    if (entry.saved.empty() && !path_taken(entry.trashed_tree())) {
        drop_entry(entry);
    }
}

void purge_entry(TrashEntry entry) {
    set_stage(entry, TrashStage::purging);
    const FileLock lock = lock_entry(entry);
    for (const fs::path& folder : {entry.trashed_tree(), entry.trashed_admin(), entry.trashed_record()}) {
        erase_folder(folder);
        if (path_taken(folder)) {
            throw Error(formatted("cannot delete all of {}", show_path(folder)), "Delete it by hand.");
        }
    }
    drop_saved_refs(entry);
    drop_entry(entry);
}

std::uintmax_t entry_size(const TrashEntry& entry) {
    std::uintmax_t bytes = 0;
    for (const fs::path& folder : {entry.trashed_tree(), entry.trashed_admin(), entry.trashed_record()}) {
        std::error_code error;
        for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, error), end;
             !error && at != end; at.increment(error)) {
            const Stat status = stat_of(at->path());
            bytes += S_ISREG(status.st_mode) ? status.st_size : 0;
        }
    }
    return bytes;
}

} // namespace roost::workspace
