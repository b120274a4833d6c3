#include "roost/daemon/pane_log.h"

#include <array>
#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include "roost/store/record.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"

namespace roost::daemon {
namespace {

constexpr const char* log_name = "agent.log";
constexpr std::string_view cursor_query = "\x1b[6n";
constexpr const char* open_mark = ".agent.log.open";

void await_sink(const fs::path& mark, Time deadline, const loop::Callback& done) {
    if (!path_taken(mark) || now() > deadline) {
        return done();
    }
    const auto timer = std::make_shared<loop::Timer>();
    timer->start(2ms, [timer, mark, deadline, done] { await_sink(mark, deadline, done); });
}

/// Drops the carriage return that the terminal put before each newline. One at the end waits for the next piece.
std::string restore_newlines(std::string& pending) {
    const std::string kept = pending.ends_with('\r') ? "\r" : "";
    pending.resize(pending.size() - kept.size());
    return replace_all(std::exchange(pending, kept), "\r\n", "\n");
}

} // namespace

void save_pane_log(const std::string& id, std::string_view history) {
    const std::size_t end = history.find_last_not_of(" \n") + 1;
    write_file(store::record_dir(id) / log_name, std::string(history.substr(0, end)) + (end > 0 ? "\n" : ""));
}

Strings open_sink(const std::string& id) {
    write_file(store::record_dir(id) / open_mark, "");
    return {platform::executable(), "sink", store::record_dir(id)};
}

void run_sink(const fs::path& record_folder) {
    const Fd log = open_file(record_folder / log_name, O_RDWR | O_CREAT | O_TRUNC);
    std::array<char, 65536> buffer;
    std::string pending;
    std::size_t total = 0;
    // Reading goes on past the limit, or tmux would hold the rest in memory.
    for (ssize_t size = 0; (size = read(0, buffer.data(), buffer.size())) > 0;) {
        if (total <= command_log_limit) {
            std::string piece = restore_newlines(pending.append(buffer.data(), size));
            const std::size_t room = command_log_limit - total;
            total += piece.size();
            if (total > command_log_limit) {
                piece = formatted("{}\n[output past {} is not kept]\n", piece.substr(0, room),
                                  format_size(command_log_limit));
            }
            loop::guarded([&] { write_all(log.get(), piece, log_name); });
        }
    }
    std::string tail(cursor_query.size(), '\0');
    const off_t tail_start = lseek(log.get(), 0, SEEK_END) - std::ssize(tail);
    if (pread(log.get(), tail.data(), tail.size(), tail_start) > 0 && tail == cursor_query) {
        std::ignore = ftruncate(log.get(), tail_start);
    }
    fs::remove(record_folder / open_mark);
}

void await_output_read() {
    termios mode{};
    tcgetattr(0, &mode);
    mode.c_lflag &= ~(ICANON | ECHO);
    mode.c_cc[VMIN] = 0;
    mode.c_cc[VTIME] = 50; // tenths of a second
    tcsetattr(0, TCSAFLUSH, &mode);
    // tmux answers in order, so its answer shows that it has read everything before the question.
    char reply = 0;
    if (write(1, cursor_query.data(), cursor_query.size()) > 0) {
        while (read(0, &reply, 1) == 1 && reply != 'R') {
        }
    }
}

void after_sink_closes(const std::string& id, loop::Callback done) {
    await_sink(store::record_dir(id) / open_mark, now() + 5000, done);
}

} // namespace roost::daemon
