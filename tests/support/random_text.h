#pragma once

#include <array>
#include <random>
#include <string>

namespace roost::test {

/// Pieces that mean something to a shell, tmux or a terminal, mixed with any byte but NUL.
inline std::string hostile_text(std::mt19937& random) {
    constexpr std::array pieces{"'",  "\"",   "\\",    ";",     "\n",        "\r",      " ",       "~",
                                "$a", "$(x)", "`x`",   "#(x)",  "#{pid}",    "#[bold]", "#",       "%end 1 1 1",
                                "%H", "{",    "}",     "-",     "{task}",    "日本語",  "\x1b[2J", "\x1b]0;",
                                "\t", "word", "\\ooo", "%exit", "\x1b[201~", "*"};
    std::string text;
    for (auto count = random() % 12; count > 0; --count) {
        text += random() % 4 == 0 ? std::string(1, static_cast<char>(1 + random() % 255))
                                  : pieces[random() % pieces.size()];
    }
    return text;
}

} // namespace roost::test
