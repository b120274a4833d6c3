#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace roost {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Fd {
public:
    Fd() = default;
    explicit Fd(int fd) : m_fd(fd) {}
    Fd(Fd&& other) noexcept : m_fd(std::exchange(other.m_fd, -1)) {}
    Fd& operator=(Fd&& other) noexcept;
    ~Fd() { close(); }

    int get() const { return m_fd; }
    explicit operator bool() const { return m_fd >= 0; }
    void close();

private:
    int m_fd = -1;
};

/// `open(2)` with `O_CLOEXEC`; new files get mode 0600. Throws on failure.
Fd open_file(const fs::path& path, int flags);

/// Reads to the end. Throws, naming `what`, on failure or past `limit` bytes.
std::string read_all(int fd, const std::string& what, std::size_t limit = std::string::npos);
void write_all(int fd, std::string_view bytes, const std::string& what);

std::string read_file(const fs::path& path, std::size_t limit = std::string::npos);

/// Nothing if the file does not exist; other failures throw.
std::optional<std::string> read_file_if_present(const fs::path& path, std::size_t limit = std::string::npos);

/// Replaces the file in one step, with mode 0600: a reader or a crash sees the old bytes or the new.
void write_file(const fs::path& path, std::string_view bytes);

/// Appends in one write, so that lines from several processes do not mix.
void append_file(const fs::path& path, std::string_view bytes);

/// Makes the folder, and missing parents, with mode 0700. Returns it.
fs::path make_private_dir(const fs::path& path);

/// The folder's entries in name order; none if it does not exist.
std::vector<fs::path> list_dir(const fs::path& path);

/// Whether anything has that name, a dangling link included.
bool path_taken(const fs::path& path);

/// Whether `path` is `folder` or below it, by their spelling alone.
bool is_within(const fs::path& path, const fs::path& folder);

/// An advisory lock that ends with the object or the process.
class FileLock {
public:
    enum class Mode { exclusive, shared };

    /// Waits for the lock.
    explicit FileLock(const fs::path& path, Mode mode = Mode::exclusive);
    static std::optional<FileLock> try_lock(const fs::path& path, Mode mode = Mode::exclusive);

private:
    explicit FileLock(Fd fd) : m_fd(std::move(fd)) {}
    Fd m_fd;
};

/// A private file name in roost's state folder; whatever has that name is unlinked with the object.
class ScratchFile {
public:
    ScratchFile();
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile();

    const fs::path& path() const { return m_path; }

private:
    fs::path m_path;
};

} // namespace roost
