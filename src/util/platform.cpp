#include "roost/util/platform.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/text.h"

namespace roost::platform {
namespace {

/// Empty if the process has gone or is not ours to read.
std::string read_proc(pid_t pid, const char* name) {
    const Fd fd(open(formatted("/proc/{}/{}", pid, name).c_str(), O_RDONLY | O_CLOEXEC));
    std::string text;
    std::array<char, 4096> buffer;
    for (ssize_t size = 0; fd && (size = read(fd.get(), buffer.data(), buffer.size())) > 0;) {
        text.append(buffer.data(), size);
    }
    return text;
}

fs::path link_target(const fs::path& link) {
    std::error_code error;
    return fs::read_symlink(link, error);
}

std::int64_t nanoseconds(const timespec& time) {
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

} // namespace

fs::path executable() {
    constexpr std::string_view replaced = " (deleted)";
    std::string path = fs::read_symlink("/proc/self/exe");
    if (path.ends_with(replaced)) {
        path.resize(path.size() - replaced.size());
    }
    return path;
}

std::int64_t executable_time() {
    struct stat status{};
    stat("/proc/self/exe", &status);
    return nanoseconds(status.st_mtim);
}

std::optional<ProcessInfo> process_info(pid_t pid) {
    const std::string stat = read_proc(pid, "stat");
    const std::size_t name_start = stat.find('(');
    const std::size_t name_end = stat.rfind(") ");
    if (name_end == std::string::npos) {
        return std::nullopt;
    }
    const Strings fields = split(std::string_view(stat).substr(name_end + 2), ' ');
    // Numbered as in proc(5).
    const auto field = [&](std::size_t number) { return parse_integer(fields.at(number - 3)).value_or(0); };
    if (fields.at(0) == "X" || (fields.at(0) == "Z" && field(20) <= 1)) {
        return std::nullopt;
    }
    return ProcessInfo{.pid = pid,
                       .parent = static_cast<pid_t>(field(4)),
                       .group = static_cast<pid_t>(field(5)),
                       .session = static_cast<pid_t>(field(6)),
                       .foreground_group = static_cast<pid_t>(field(8)),
                       .started = field(22),
                       .resident_bytes = field(24) * sysconf(_SC_PAGESIZE),
                       .is_interactive_shell = (field(33) & (1 << (SIGTSTP - 1))) != 0,
                       .name = stat.substr(name_start + 1, name_end - name_start - 1)};
}

std::vector<ProcessInfo> all_processes() {
    std::vector<ProcessInfo> processes;
    for (const auto& entry : fs::directory_iterator("/proc")) {
        const auto pid = parse_integer(entry.path().filename().native());
        if (auto info = pid ? process_info(static_cast<pid_t>(*pid)) : std::nullopt) {
            processes.push_back(std::move(*info));
        }
    }
    return processes;
}

std::vector<std::string> process_arguments(pid_t pid) {
    return split(read_proc(pid, "cmdline"), '\0');
}

fs::path process_directory(pid_t pid) {
    return link_target(formatted("/proc/{}/cwd", pid));
}

std::vector<fs::path> paths_in_use(pid_t pid) {
    std::vector<fs::path> paths{process_directory(pid), link_target(formatted("/proc/{}/exe", pid))};
    std::error_code error;
    for (fs::directory_iterator fd(formatted("/proc/{}/fd", pid), error), end; !error && fd != end;
         fd.increment(error)) {
        if (fs::path target = link_target(fd->path()); target.is_absolute()) {
            paths.push_back(std::move(target));
        }
    }
    return paths;
}

int rename_no_replace(const fs::path& from, const fs::path& to) {
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
        return 0;
    }
    if (errno != EINVAL && errno != ENOSYS) {
        return errno;
    }
    // NFS and some FUSE file systems lack the flag.
    if (path_taken(to)) {
        return EEXIST;
    }
    return rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

bool clone_file(int from, int to) {
    return ioctl(to, FICLONE, from) == 0;
}

void lower_priority() {
    constexpr int who_process = 1;
    constexpr int class_idle = 3 << 13;
    setpriority(PRIO_PROCESS, 0, 19);
    syscall(SYS_ioprio_set, who_process, 0, class_idle);
    // Linux shares the CPU between sessions first, whatever the priority of the processes in them.
    // It takes one such change each tenth of a second, from all users together.
    const Fd group(getsid(0) == getpid() ? open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC) : -1);
    for (int attempt = 0; attempt < 10 && write(group.get(), "19", 2) < 0 && errno == EAGAIN; ++attempt) {
        std::this_thread::sleep_for(std::chrono::milliseconds(110));
    }
}

void close_other_descriptors() {
    closefrom(3);
}

std::int64_t change_time(const struct stat& status) {
    return nanoseconds(status.st_ctim);
}

std::pair<Fd, Fd> open_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw_errno("cannot make a pipe");
    }
    return {Fd(ends[0]), Fd(ends[1])};
}

Fd open_socket() {
    return Fd(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

Fd accept_peer(int socket) {
    return Fd(accept4(socket, nullptr, nullptr, SOCK_CLOEXEC));
}

bool peer_is_same_user(int socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

std::string short_path(const Fd& folder, const std::string& name) {
    return formatted("/proc/self/fd/{}/{}", folder.get(), name);
}

} // namespace roost::platform
