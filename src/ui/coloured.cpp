#include "roost/ui/coloured.h"

#include <algorithm>
#include <array>
#include <span>

#include "roost/ui/characters.h"
#include "roost/ui/palette.h"
#include "roost/util/text.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

using Numbers = std::span<const int>;

std::vector<int> numbers_of(std::string_view text, char separator) {
    std::vector<int> numbers;
    for (const std::string& piece : split(text, separator)) {
        numbers.push_back(piece.contains(":") ? -1 : std::clamp<int>(parse_integer(piece).value_or(0) % 1000, 0, 255));
    }
    return numbers;
}

/// Takes `5;N` or `2;R;G;B` from the front.
std::int16_t take_colour(Numbers& rest) {
    const std::size_t size = !rest.empty() && rest[0] == 2 ? 4 : 2;
    const Numbers own = rest.first(std::min(size, rest.size()));
    rest = rest.subspan(own.size());
    if (own.size() < size || std::ranges::min(own) < 0) {
        return -1;
    }
    return static_cast<std::int16_t>(size == 4 ? nearest_colour(own[1], own[2], own[3]) : own[1]);
}

void apply_code(int code, Style& style) {
    constexpr std::array<int, 8> turns_on{0, Style::bold, Style::dim,    Style::italic, Style::underline,
                                          0, 0,           Style::reverse};
    const int digit = code % 10;
    const auto named = [&](int first) { return static_cast<std::int16_t>(digit > 7 ? -1 : first + digit); };
    if (code == 0) {
        style = {};
    } else if (code < 8) {
        style = style.with(turns_on[code]);
    } else if (code >= 22 && code <= 27) {
        style.attributes &= ~(turns_on[digit] | (code == 22 ? Style::bold : 0));
    } else if (code / 10 == 3 || code / 10 == 9) {
        style.foreground = named(code >= 90 ? 8 : 0);
    } else if (code / 10 == 4 || code / 10 == 10) {
        style.background = named(code >= 100 ? 8 : 0);
    }
}

void apply_codes(Numbers rest, Style& style) {
    while (!rest.empty()) {
        const int code = rest.front();
        rest = rest.subspan(1);
        if (code == 38 || code == 48) {
            (code == 38 ? style.foreground : style.background) = take_colour(rest);
        } else if (code == 58) { // of the underline
            take_colour(rest);
        } else if (code >= 0) {
            apply_code(code, style);
        }
    }
}

/// The parameters of one `ESC [ ... m`. Of those with colons tmux writes only the kinds of underline.
void apply_parameters(std::string_view parameters, Style& style) {
    apply_codes(parameters.empty() ? std::vector{0} : numbers_of(parameters, ';'), style);
    if (parameters.starts_with("4:") || parameters.contains(";4:")) {
        apply_code(parameters.contains("4:0") ? 24 : 4, style);
    }
}

void add_text(Line& line, std::string_view raw, Style style) {
    const Strings pieces = split(printable(raw) + '\t', '\t');
    for (const std::string& piece : pieces) {
        if (!piece.empty()) {
            line.push_back({piece, style});
        }
        if (&piece != &pieces.back()) {
            line.push_back({std::string(8 - width_of(line) % 8, ' '), style});
        }
    }
}

Line parse_line(std::string_view text, Style& style) {
    Line line;
    std::size_t start = 0;
    for (std::size_t at = text.find("\x1b["); at != std::string::npos; at = text.find("\x1b[", at + 1)) {
        const std::size_t end = text.find_first_not_of("0123456789;:", at + 2);
        if (end != std::string::npos && text[end] == 'm') {
            add_text(line, text.substr(start, at - start), style);
            apply_parameters(text.substr(at + 2, end - at - 2), style);
            start = end + 1;
        }
    }
    add_text(line, text.substr(start), style);
    return line;
}

/// The text less the spaces and box lines at its end.
std::string_view without_trailing_rules(std::string_view text) {
    std::size_t size = 0;
    for (std::string_view rest = text; !rest.empty();) {
        if (const char32_t code = take_character(rest).code; code != ' ' && (code < U'─' || code > U'▟')) {
            size = text.size() - rest.size();
        }
    }
    return text.substr(0, size);
}

/// The part of a line between two byte offsets of its text.
void add_slice(Line& into, const Line& line, std::size_t from, std::size_t to) {
    std::size_t start = 0;
    for (const Span& span : line) {
        const std::size_t end = start + span.text.size();
        if (end > from && start < to) {
            const std::size_t first = std::max(from, start);
            into.push_back({span.text.substr(first - start, std::min(to, end) - first), span.style});
        }
        start = end;
    }
}

void add_folded(Lines& folded, const Line& line, int width) {
    std::string text;
    for (const Span& span : line) {
        text += span.text;
    }
    const std::string_view words = without_trailing_rules(text);
    if (width_of(words) <= width) {
        folded.push_back(line);
        return;
    }
    const std::size_t margin = words.find_first_not_of(' ');
    const std::string indent(std::min<std::size_t>(margin, std::max(width, 0) / 4), ' ');
    for (const std::string_view row : wrap(words.substr(margin), width - width_of(indent))) {
        const std::size_t from = row.data() - text.data();
        if (!trim(row).empty()) {
            add_slice(folded.emplace_back(Line{{indent}}), line, from, from + row.size());
        }
    }
}

} // namespace

Lines parse_coloured(std::string_view text) {
    Lines lines;
    Style style; // tmux carries it from line to line
    for (const std::string& line : split(text, '\n')) {
        lines.push_back(parse_line(line, style));
    }
    return lines;
}

Lines fold(const Lines& lines, int width) {
    Lines folded;
    for (const Line& line : lines) {
        add_folded(folded, line, width);
    }
    return folded;
}

} // namespace roost::ui
