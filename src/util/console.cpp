#include "roost/util/console.h"

#include <array>
#include <cstdio>
#include <mutex>
#include <sys/ioctl.h>
#include <unistd.h>

#include "roost/util/environment.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost {
namespace {

std::optional<std::size_t> width_of(int fd) {
    winsize size{};
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? std::optional<std::size_t>(size.ws_col)
                                                                : std::nullopt;
}

bool wants_colour(int fd) {
    static const bool wanted = env("NO_COLOR").empty() && env("TERM") != "dumb";
    static const std::array<bool, 3> terminal{false, isatty(1) != 0, isatty(2) != 0};
    return wanted && terminal.at(fd);
}

std::string coloured(std::string_view text, Colour colour) {
    constexpr std::array codes{0, 1, 2, 31, 32, 33, 34, 35, 36};
    if (colour == Colour::plain || text.empty()) {
        return std::string(text);
    }
    return formatted("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(colour)), text);
}

class TerminalConsole : public Console {
public:
    void note(const std::string& text) override { show(printable(text) + "\n", false); }

    void warn(const std::string& text) override {
        show(paint("warning:", Colour::yellow, 2) + " " + printable(text) + "\n", false);
    }

    void progress(const std::string& text) override {
        if (const auto width = width_of(2); width && env("TERM") != "dumb") {
            show(paint(one_line(text, *width - 1), Colour::dim, 2), !text.empty());
        }
    }

    std::optional<bool> confirm(const std::string& question, bool suggested) override {
        if (isatty(0) == 0 || isatty(2) == 0) {
            return std::nullopt;
        }
        for (;;) {
            std::fflush(stdout);
            show(formatted("{} [{}] ", printable(question), suggested ? "Y/n" : "y/N"), false);
            std::array<char, 256> line{};
            if (std::fgets(line.data(), line.size(), stdin) == nullptr) {
                show("\n", false);
                return false;
            }
            const std::string answer = to_lower(trim(line.data()));
            if (answer.empty() || answer == "y" || answer == "yes" || answer == "n" || answer == "no") {
                return answer.empty() ? suggested : answer[0] == 'y';
            }
        }
    }

private:
    std::mutex m_mutex;
    bool m_progress_shown = false;

    void show(const std::string& text, bool is_progress) {
        const std::lock_guard lock(m_mutex);
        std::fputs(((m_progress_shown ? "\r\x1b[K" : "") + text).c_str(), stderr);
        m_progress_shown = is_progress;
    }
};

} // namespace

Console& terminal_console() {
    static TerminalConsole console;
    return console;
}

std::string paint(std::string_view text, Colour colour, int fd) {
    return coloured(text, wants_colour(fd) ? colour : Colour::plain);
}

std::optional<std::size_t> terminal_width() {
    return width_of(1);
}

Page stdout_page() {
    return {terminal_width(), wants_colour(1)};
}

std::string format_table(std::vector<std::vector<Cell>> rows, const Page& page) {
    constexpr std::size_t widest_cell = 4096;
    constexpr std::size_t narrowest_last = 12;
    constexpr std::size_t gap = 2;
    std::vector<std::size_t> widths;
    for (auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            row[column].text = one_line(row[column].text, widest_cell);
            widths[column] = std::max(widths[column], display_width(row[column].text));
        }
    }
    std::string table;
    for (auto& row : rows) {
        std::size_t start = 0;
        std::size_t written = 0;
        for (std::size_t column = 0; column < row.size(); start += widths[column++] + gap) {
            auto& [text, colour] = row[column];
            if (column + 1 == row.size()) {
                text = one_line(text, page.width ? std::max(*page.width, start + narrowest_last) - start : widest_cell);
            }
            if (!text.empty()) {
                table.append(start - written, ' ').append(coloured(text, page.colour ? colour : Colour::plain));
                written = start + display_width(text);
            }
        }
        table += '\n';
    }
    return table;
}

} // namespace roost
