#include "roost/util/unicode.h"

#include <algorithm>
#include <array>

#include <utf8proc.h>

#include "roost/util/text.h"

namespace roost {
namespace {

struct Character {
    std::int32_t code; ///< negative for a byte that is not UTF-8
    std::string_view bytes;
};

Character take_character(std::string_view& text) {
    std::int32_t code = static_cast<unsigned char>(text.front());
    utf8proc_ssize_t size = 1;
    if (code >= 0x80) {
        size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    }
    const Character character{size > 0 ? code : -1, text.substr(0, std::max<utf8proc_ssize_t>(size, 1))};
    text.remove_prefix(character.bytes.size());
    return character;
}

/// Skips what follows an ESC. An unfinished sequence ends with its line, so that it cannot hide the rest.
void skip_escape(std::string_view& text) {
    const auto skip_range = [&](char low, char high) {
        while (!text.empty() && text.front() >= low && text.front() <= high) {
            text.remove_prefix(1);
        }
    };
    if (!text.empty() && std::string_view("]PX^_").contains(text.substr(0, 1))) {
        text.remove_prefix(std::min(text.find_first_of("\a\x1b\n"), text.size()));
        return;
    }
    if (text.starts_with('[')) {
        text.remove_prefix(1);
        skip_range('0', '?');
    }
    skip_range(' ', '/');
    if (!text.empty() && text.front() >= '0' && text.front() <= '~') {
        text.remove_prefix(1);
    }
}

/// The next character that may be shown; no bytes at the end of the text.
Character take_printable(std::string_view& text) {
    while (!text.empty()) {
        const Character next = take_character(text);
        const std::int32_t code = next.code;
        const bool control = (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0);
        const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
        if (code < 0) {
            return {0xfffd, "\ufffd"};
        }
        if (code == 0x1b) {
            skip_escape(text);
        } else if (!control && !reorders) {
            return next;
        }
    }
    return {0, {}};
}

std::size_t cells(std::int32_t code) {
    return code < 0x80 ? 1 : utf8proc_charwidth(code);
}

} // namespace

bool is_utf8(std::string_view text) {
    while (!text.empty()) {
        if (take_character(text).code < 0) {
            return false;
        }
    }
    return true;
}

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        safe += take_printable(text).bytes;
    }
    return safe;
}

std::string one_line(std::string_view text, std::size_t width) {
    const auto plain = [](char c) { return c >= ' ' && c <= '~'; };
    if (text.size() <= width && std::ranges::all_of(text, plain) && trim(text) == text && !text.contains("  ")) {
        return std::string(text);
    }
    std::string line;
    std::size_t used = 0;
    std::size_t size_with_room_for_ellipsis = 0;
    bool space_due = false;
    for (Character next = take_printable(text); !next.bytes.empty(); next = take_printable(text)) {
        if (next.code == ' ' || next.code == '\n' || next.code == '\t') {
            space_due = !line.empty();
            continue;
        }
        used += cells(next.code) + (space_due ? 1 : 0);
        if (used > width) {
            return width == 0 ? "" : line.substr(0, size_with_room_for_ellipsis) + "…";
        }
        line.append(space_due ? " " : "").append(next.bytes);
        space_due = false;
        if (used < width) {
            size_with_room_for_ellipsis = line.size();
        }
    }
    return line;
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        width += cells(take_character(text).code);
    }
    return width;
}

std::string slug(std::string_view text, std::size_t max_length) {
    constexpr auto folding =
        static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK);
    std::string words;
    while (!text.empty() && words.size() <= max_length) {
        std::array<std::int32_t, 20> parts{};
        const auto count =
            utf8proc_decompose_char(take_printable(text).code, parts.data(), parts.size(), folding, nullptr);
        for (utf8proc_ssize_t i = 0; i < std::min(count, std::ssize(parts)); ++i) {
            const std::int32_t code = parts[i];
            if ((code >= 'a' && code <= 'z') || (code >= '0' && code <= '9')) {
                words += static_cast<char>(code);
            } else if (code != '\'' && !words.empty() && words.back() != '-') {
                words += '-';
            }
        }
    }
    if (words.size() > max_length) {
        words.resize(std::min(words.rfind('-', max_length), max_length));
    }
    if (words.ends_with('-')) {
        words.pop_back();
    }
    return words;
}

} // namespace roost
