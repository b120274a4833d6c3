#include "roost/util/files.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/text.h"

namespace roost {
namespace {

bool take_lock(const Fd& fd, const fs::path& path, FileLock::Mode mode, int flags) {
    while (flock(fd.get(), (mode == FileLock::Mode::shared ? LOCK_SH : LOCK_EX) | flags) != 0) {
        if (errno == EWOULDBLOCK) {
            return false;
        }
        if (errno != EINTR) {
            throw_errno("cannot lock " + path.string());
        }
    }
    return true;
}

} // namespace

Fd& Fd::operator=(Fd&& other) noexcept {
    close();
    m_fd = std::exchange(other.m_fd, -1);
    return *this;
}

void Fd::close() {
    if (m_fd >= 0) {
        ::close(std::exchange(m_fd, -1));
    }
}

Fd open_file(const fs::path& path, int flags) {
    Fd fd(open(path.c_str(), flags | O_CLOEXEC, 0600));
    if (!fd) {
        throw_errno("cannot open " + path.string());
    }
    return fd;
}

std::string read_all(int fd, const std::string& what, std::size_t limit) {
    std::string bytes;
    std::array<char, 65536> buffer;
    while (const ssize_t size = read(fd, buffer.data(), buffer.size())) {
        if (size > 0) {
            bytes.append(buffer.data(), size);
        } else if (errno != EINTR) {
            throw_errno("cannot read " + what);
        }
        if (bytes.size() > limit) {
            throw Error(formatted("{} is larger than the limit of {}", what, format_size(limit)));
        }
    }
    return bytes;
}

void write_all(int fd, std::string_view bytes, const std::string& what) {
    while (!bytes.empty()) {
        const ssize_t size = write(fd, bytes.data(), bytes.size());
        if (size >= 0) {
            bytes.remove_prefix(size);
        } else if (errno != EINTR) {
            throw_errno("cannot write " + what);
        }
    }
}

std::string read_file(const fs::path& path, std::size_t limit) {
    return read_all(open_file(path, O_RDONLY).get(), path, limit);
}

std::optional<std::string> read_file_if_present(const fs::path& path, std::size_t limit) {
    const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (fd) {
        return read_all(fd.get(), path, limit);
    }
    if (errno != ENOENT && errno != ENOTDIR) {
        throw_errno("cannot open " + path.string());
    }
    return std::nullopt;
}

void write_file(const fs::path& path, std::string_view bytes) {
    const fs::path draft = path.parent_path() / (".draft-" + random_hex(6));
    try {
        const Fd fd(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
        if (!fd) {
            throw_errno("cannot write " + path.string());
        }
        write_all(fd.get(), bytes, path);
        if (rename(draft.c_str(), path.c_str()) != 0) {
            throw_errno("cannot write " + path.string());
        }
    } catch (const Error&) {
        unlink(draft.c_str());
        throw;
    }
}

void append_file(const fs::path& path, std::string_view bytes) {
    write_all(open_file(path, O_WRONLY | O_CREAT | O_APPEND).get(), bytes, path);
}

fs::path make_private_dir(const fs::path& path) {
    if (mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) {
        return path;
    }
    if (errno != ENOENT || !path.has_relative_path()) {
        throw_errno("cannot make the folder " + path.string());
    }
    make_private_dir(path.parent_path());
    if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) {
        throw_errno("cannot make the folder " + path.string());
    }
    return path;
}

std::vector<fs::path> list_dir(const fs::path& path) {
    std::error_code error;
    std::vector<fs::path> entries;
    for (const auto& entry : fs::directory_iterator(path, error)) {
        entries.push_back(entry.path());
    }
    if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
        throw Error(formatted("cannot list {}: {}", path.string(), error.message()));
    }
    std::ranges::sort(entries, {}, [](const fs::path& entry) -> const std::string& { return entry.native(); });
    return entries;
}

bool path_taken(const fs::path& path) {
    struct stat status{};
    return lstat(path.c_str(), &status) == 0;
}

bool is_within(const fs::path& path, const fs::path& folder) {
    const std::string& inner = path.native();
    const std::string& outer = folder.native();
    return !outer.empty() && inner.starts_with(outer) &&
           (inner.size() == outer.size() || outer.back() == '/' || inner[outer.size()] == '/');
}

FileLock::FileLock(const fs::path& path, Mode mode) : m_fd(open_file(path, O_RDWR | O_CREAT)) {
    take_lock(m_fd, path, mode, 0);
}

std::optional<FileLock> FileLock::try_lock(const fs::path& path, Mode mode) {
    Fd fd = open_file(path, O_RDWR | O_CREAT);
    return take_lock(fd, path, mode, LOCK_NB) ? std::optional(FileLock(std::move(fd))) : std::nullopt;
}

ScratchFile::ScratchFile() : m_path(make_private_dir(run_dir() / "scratch") / random_hex(8)) {}

ScratchFile::~ScratchFile() {
    unlink(m_path.c_str());
}

} // namespace roost
