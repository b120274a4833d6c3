#include "roost/ui/characters.h"

#include <algorithm>
#include <array>

#include <utf8proc.h>

namespace roost::ui {

Character take_character(std::string_view& text) {
    std::int32_t code = static_cast<unsigned char>(text.front());
    utf8proc_ssize_t size = 1;
    if (code >= 0x80) {
        size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    }
    text.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
    if (size < 1) {
        return {U'\ufffd', 1};
    }
    if (code < 0xa0) {
        return {code < 0x20 || code >= 0x7f ? U' ' : static_cast<char32_t>(code), 1};
    }
    return {static_cast<char32_t>(code), utf8proc_charwidth(code)};
}

std::string to_utf8(char32_t code) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    return {bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<std::int32_t>(code), bytes.data())};
}

int width_of(std::string_view text) {
    int width = 0;
    while (!text.empty()) {
        width += take_character(text).width;
    }
    return width;
}

int width_of(const Line& line) {
    int width = 0;
    for (const Span& span : line) {
        width += width_of(span.text);
    }
    return width;
}

std::string_view fitting(std::string_view text, int width) {
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t size = text.size() - rest.size();
        if ((width -= take_character(rest).width) < 0) {
            return text.substr(0, size);
        }
    }
    return text;
}

std::vector<std::string_view> wrap(std::string_view text, int width) {
    constexpr int widest_character = 2;
    std::vector<std::string_view> rows;
    for (std::size_t start = 0; start <= text.size();) {
        std::string_view line = text.substr(start, text.find('\n', start) - start);
        start += line.size() + 1;
        do {
            std::string_view row = fitting(line, std::max(width, widest_character));
            if (const std::size_t space = row.rfind(' '); row.size() < line.size() && space != std::string::npos) {
                row = row.substr(0, space + 1);
            }
            rows.push_back(row);
            line.remove_prefix(row.size());
        } while (!line.empty());
    }
    return rows;
}

} // namespace roost::ui
