#include <array>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "roost/fleet/consent.h"
#include "roost/util/clock.h"
#include "roost/util/console.h"

namespace roost::fleet {
namespace {

/// The keyboard must be still this long before the question shows, and nearly as long after a yes. So keys that were
/// meant for the pane below are never an answer.
constexpr Duration still_before = 800ms;
constexpr Duration still_after = 600ms;
constexpr Duration popup_limit = 60s;

void show(const std::string& text) {
    write_all(1, "\x1b[H\x1b[2J" + text, "the terminal");
}

/// What is typed within `wait`.
std::string read_keys(Duration wait) {
    pollfd input{.fd = 0, .events = POLLIN};
    std::array<char, 256> bytes{};
    if (poll(&input, 1, static_cast<int>(wait.count())) <= 0) {
        return {};
    }
    const ssize_t count = read(0, bytes.data(), bytes.size());
    return count > 0 ? std::string(bytes.data(), count) : "\x1b";
}

/// Also the rest of `yes` and an Enter, which would otherwise reach the pane below.
std::string finish_word(std::string typed) {
    while (typed.size() < 8) {
        const std::string more = read_keys(still_after);
        if (more.empty()) {
            break;
        }
        typed += more;
    }
    return to_lower(trim(typed));
}

void read_single_keys() {
    termios modes{};
    tcgetattr(0, &modes);
    modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | ISIG);
    tcsetattr(0, TCSANOW, &modes);
}

} // namespace

void show_question(const fs::path& file) {
    const std::string question = read_file(file);
    const std::string pause = "An agent has a question. Stop typing to see it.";
    read_single_keys();
    show(pause);
    bool shown = false;
    for (const Time deadline = now() + popup_limit.count();
         now() < deadline && path_taken(file) && !FileLock::try_lock(file);) {
        const std::string keys = read_keys(still_before);
        const std::string word = shown && !keys.empty() ? finish_word(keys) : "";
        if (word == "y" || word == "yes") {
            return append_file(file, "yes");
        }
        if (word == "n" || word == "no" || word == "\x1b" || word == "\x03") {
            return append_file(file, "no");
        }
        if (shown != keys.empty()) {
            shown = keys.empty();
            show(shown ? question + "\n" + paint("Allow it? (y/n)", Colour::bold) + " " : pause);
        }
    }
}

} // namespace roost::fleet
