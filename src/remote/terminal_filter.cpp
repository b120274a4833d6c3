#include "roost/remote/terminal_filter.h"

#include <algorithm>
#include <utility>

#include "roost/util/unicode.h"

namespace roost::remote {
namespace {

constexpr std::size_t longest_sequence = 48;
constexpr std::string_view erase_line = "\x1b[K";
constexpr std::string_view plain = "\x1b[0m";

/// Where the numbers of the sequence at the start of `text` end; `npos` if the text may end within it.
std::size_t end_of_numbers(std::string_view text) {
    if (!text.starts_with("\x1b[")) {
        return text == "\x1b" ? std::string_view::npos : 0;
    }
    const std::size_t end = text.substr(0, longest_sequence).find_first_not_of("0123456789;", 2);
    return end == std::string_view::npos && text.size() >= longest_sequence ? 0 : end;
}

/// How many bytes at the end may be the start of a character.
std::size_t unfinished_character(std::string_view text) {
    for (std::size_t size = 1; size <= std::min<std::size_t>(text.size(), 3); ++size) {
        if (static_cast<unsigned char>(text[text.size() - size]) >= 0xc0) {
            return is_utf8(text.substr(text.size() - size)) ? 0 : size;
        }
    }
    return 0;
}

} // namespace

std::string TerminalFilter::pass(std::string_view chunk) {
    const std::string joined = std::exchange(m_held, {}).append(chunk);
    const std::string_view text = joined;
    std::size_t end = text.size() - unfinished_character(text);
    std::size_t start = 0;
    std::string safe;
    const auto keep = [&](std::size_t at, std::size_t size, bool wanted) {
        safe.append(printable(text.substr(start, at - start))).append(text.substr(at, wanted ? size : 0));
        start = at + size;
    };
    for (std::size_t at = 0; (at = text.find_first_of("\r\x1b", at)) < end; ++at) {
        const std::string_view rest = text.substr(at);
        const std::size_t numbers = end_of_numbers(rest);
        if (numbers == std::string_view::npos) {
            end = at;
        } else if (rest[0] == '\r' || rest.starts_with(erase_line)) {
            keep(at, rest[0] == '\r' ? 1 : erase_line.size(), true);
        } else if (rest[numbers] == 'm') {
            keep(at, numbers + 1, m_colours);
            m_coloured = m_colours && !rest.starts_with(plain);
        }
    }
    m_held = text.substr(end);
    return safe + printable(text.substr(start, end - start));
}

std::string TerminalFilter::finish() {
    return printable(std::exchange(m_held, {})).append(std::exchange(m_coloured, false) ? plain : "");
}

} // namespace roost::remote
