#include "roost/util/streams.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include "roost/util/error.h"

namespace roost {

void set_non_blocking(int fd) {
    fcntl(fd, F_SETFL, O_NONBLOCK);
}

bool read_some(int fd, std::string& into) {
    std::array<char, read_size> buffer;
    const ssize_t size = read(fd, buffer.data(), buffer.size());
    const bool open = size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
    into.append(buffer.data(), std::max<ssize_t>(size, 0));
    return open;
}

Fd unnamed_file(std::string_view content) {
    const ScratchFile name;
    Fd file = open_file(name.path(), O_RDWR | O_CREAT | O_EXCL);
    write_all(file.get(), content, name.path());
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

Fd open_raw_terminal() {
    Fd master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
    termios mode{};
    if (!master || grantpt(master.get()) != 0 || unlockpt(master.get()) != 0 || tcgetattr(master.get(), &mode) != 0) {
        throw_errno("cannot open a terminal");
    }
    cfmakeraw(&mode);
    tcsetattr(master.get(), TCSANOW, &mode);
    return master;
}

} // namespace roost
