#pragma once

// Everything that only Linux offers. A port replaces platform.cpp.

#include <cstdint>
#include <optional>
#include <sys/stat.h>
#include <sys/types.h>
#include <vector>

#include "roost/util/files.h"

namespace roost::platform {

/// This binary's path. After an upgrade it names the new file.
fs::path executable();

/// When the running binary was written, in nanoseconds.
std::int64_t executable_time();

struct ProcessInfo {
    pid_t pid = 0;
    pid_t parent = 0;
    pid_t group = 0;
    pid_t session = 0;
    pid_t foreground_group = 0; ///< of its terminal
    std::int64_t started = 0;   ///< tells it from a later process with the same pid
    std::int64_t resident_bytes = 0;
    bool is_interactive_shell = false; ///< it ignores the signals of job control, as only those do
    std::string name;
};

/// Nothing for a process that has ended, reaped or not.
std::optional<ProcessInfo> process_info(pid_t pid);
std::vector<ProcessInfo> all_processes();

/// Its argv; empty if it cannot be read.
std::vector<std::string> process_arguments(pid_t pid);

/// Its working directory; empty if it cannot be read.
fs::path process_directory(pid_t pid);

/// Its working directory, then its program and the files it holds open.
std::vector<fs::path> paths_in_use(pid_t pid);

/// Renames unless `to` exists. Returns zero or an errno value.
int rename_no_replace(const fs::path& from, const fs::path& to);

/// Makes `to` share the blocks of `from`. False where the file system cannot.
bool clone_file(int from, int to);

/// Gives this process and its children only the CPU and disk time that nothing else wants.
void lower_priority();

/// Closes every descriptor above stderr.
void close_other_descriptors();

/// When the file or its status last changed, in nanoseconds.
std::int64_t change_time(const struct stat& status);

// These three make descriptors that no child inherits, even one that another thread starts meanwhile.

/// The end to read, and the end to write.
std::pair<Fd, Fd> open_pipe();

/// A Unix stream socket. On failure no descriptor, and errno set.
Fd open_socket();

/// The next connection to a listening socket; fails likewise.
Fd accept_peer(int socket);

/// Whether the other end of a Unix socket is our own user.
bool peer_is_same_user(int socket);

/// A spelling of `name` in an open folder that fits a socket address, however long the folder's path is.
std::string short_path(const Fd& folder, const std::string& name);

} // namespace roost::platform
