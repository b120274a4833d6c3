#include "roost/workspace/tree_files.h"

#include <algorithm>
#include <fcntl.h>
#include <fstream>
#include <unistd.h>

#include "roost/util/platform.h"

namespace roost::workspace {

fs::file_type type_of(const fs::path& path) {
    std::error_code missing;
    return fs::symlink_status(path, missing).type();
}

bool same_content(const fs::path& one, const fs::path& other) {
    if (type_of(one) == fs::file_type::symlink) {
        return type_of(other) == fs::file_type::symlink && fs::read_symlink(one) == fs::read_symlink(other);
    }
    if (std::error_code error; !fs::is_regular_file(one, error) || !fs::is_regular_file(other, error)) {
        return false;
    }
    std::ifstream first(one, std::ios::binary);
    std::ifstream second(other, std::ios::binary);
    using Bytes = std::istreambuf_iterator<char>;
    return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

bool has_real_parents(const fs::path& root, const fs::path& path) {
    const fs::path parent = path.parent_path();
    return parent.empty() || (has_real_parents(root, parent) && type_of(root / parent) == fs::file_type::directory);
}

bool make_parents(const fs::path& from, const fs::path& to, const fs::path& path) {
    fs::path reached;
    for (const fs::path& step : path.parent_path()) {
        reached /= step;
        if (!path_taken(to / reached)) {
            fs::create_directory(to / reached);
            fs::permissions(to / reached, fs::status(from / reached).permissions() | fs::perms::owner_all);
        } else if (type_of(to / reached) != fs::file_type::directory) {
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
    for (const std::int64_t field : std::initializer_list<std::int64_t>{status.st_mode, status.st_size, status.st_mtime,
                                                                        platform::change_time(status)}) {
        stamp = (stamp ^ (stamp >> 29)) * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(field);
    }
    return stamp;
}

} // namespace roost::workspace
