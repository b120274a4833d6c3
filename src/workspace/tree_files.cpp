#include "roost/workspace/tree_files.h"

#include <fcntl.h>
#include <unistd.h>

#include "roost/util/platform.h"

namespace roost::workspace {
namespace {

bool is_real_folder(const fs::path& path) {
    std::error_code error;
    return fs::is_directory(fs::symlink_status(path, error));
}

} // namespace

bool has_real_parents(const fs::path& root, const fs::path& path) {
    const fs::path parent = path.parent_path();
    return parent.empty() || (has_real_parents(root, parent) && is_real_folder(root / parent));
}

bool make_parents(const fs::path& from, const fs::path& to, const fs::path& path) {
    fs::path reached;
    for (const fs::path& step : path.parent_path()) {
        reached /= step;
        if (!path_taken(to / reached)) {
            fs::create_directory(to / reached);
            fs::permissions(to / reached, fs::status(from / reached).permissions() | fs::perms::owner_all);
        } else if (!is_real_folder(to / reached)) {
            return false;
        }
    }
    return true;
}

void copy_entry(const fs::path& from, const fs::path& to) {
    if (fs::is_symlink(from)) {
        return fs::copy_symlink(from, to);
    }
    if (platform::clone_file(open_file(from, O_RDONLY).get(), open_file(to, O_WRONLY | O_CREAT | O_EXCL).get())) {
        fs::permissions(to, fs::status(from).permissions());
    } else {
        fs::copy_file(from, to, fs::copy_options::overwrite_existing);
    }
}

void remove_entry(const fs::path& root, const fs::path& path, const fs::path& spared) {
    if (!has_real_parents(root, path) || unlink((root / path).c_str()) != 0) {
        return;
    }
    for (fs::path parent = path.parent_path();
         !parent.empty() && !is_within(spared, parent) && rmdir((root / parent).c_str()) == 0;) {
        parent = parent.parent_path();
    }
}

std::uint64_t stamp_of(const struct stat& status) {
    std::uint64_t stamp = status.st_ino;
    for (const std::int64_t field : std::initializer_list<std::int64_t>{
             status.st_mode, status.st_size, status.st_mtime, status.st_ctime, status.st_ctim.tv_nsec}) {
        stamp = (stamp ^ (stamp >> 29)) * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(field);
    }
    return stamp;
}

} // namespace roost::workspace
