#include "roost/agents/typing.h"

#include "roost/util/pattern.h"
#include "roost/util/unicode.h"

namespace roost::agents {
namespace {

constexpr std::size_t line_input_piece = 1000;

/// Up to `size` bytes from the front, ending at a whole character.
std::string_view take_piece(std::string_view& text, std::size_t size) {
    constexpr std::size_t longest_character = 4;
    size = std::min(std::max(size, longest_character), text.size());
    while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80) {
        --size;
    }
    return std::exchange(text, text.substr(size)).substr(0, size);
}

/// Each line in pieces, with `before` and `after` around each piece.
std::string in_pieces(std::string_view text, std::size_t size, std::string_view before, std::string_view after,
                      bool after_last) {
    Strings lines = split(text, '\n');
    for (std::string& line : lines) {
        std::string pieces;
        for (std::string_view rest = line; !rest.empty();) {
            pieces.append(before).append(take_piece(rest, size));
            pieces.append(after_last || !rest.empty() ? after : "");
        }
        line = std::move(pieces);
    }
    return join(lines, "\n");
}

std::string guard_bang(const config::Adapter& adapter, const std::string& text) {
    return trim(text).starts_with('!') ? adapter.bang_guard + text : text;
}

} // namespace

std::string as_argument(const config::Adapter& adapter, const std::string& text) {
    const bool ambiguous = Pattern(adapter.ambiguous).matches(replace_all(text, "\n", " "));
    return ambiguous ? " " + text : guard_bang(adapter, text);
}

std::string typeable(std::string_view text) {
    std::string safe;
    // Colours go whole. Any other escape might be unfinished, and would take the text after it along.
    for (const std::string& piece : split(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"), '\x1b')) {
        safe +=
            printable(piece.starts_with('[') && (!safe.empty() || text.starts_with('\x1b')) ? "\x1b" + piece : piece);
    }
    safe.resize(safe.find_last_not_of(" \t\n") + 1);
    return safe;
}

std::string as_box_paste(const config::Adapter& adapter, std::string text) {
    // A last word that opens a completion list would take the Enter, and a last backslash would escape it.
    if (text.find_first_of("@$/\\#", text.find_last_of(" \t\n") + 1) != std::string::npos) {
        text += ' ';
    }
    text = guard_bang(adapter, text);
    const std::string start = "\x1b[200~";
    const std::string end = "\x1b[201~";
    return adapter.paste_limit == 0 ? start + text + end : in_pieces(text, adapter.paste_limit, start, end, true);
}

std::string as_line_input(std::string_view text) {
    // Ctrl-D after some text hands that text to the reader without ending the line.
    return in_pieces(text, line_input_piece, "", "\x04", false);
}

} // namespace roost::agents
