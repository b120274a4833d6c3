#include "roost/ui/input.h"

#include <algorithm>
#include <bit>
#include <map>

#include "roost/util/text.h"
#include "roost/util/unicode.h"

// Each `take_` function returns how many bytes it used: zero if more must come first.

namespace roost::ui {
namespace {

using Kind = Input::Kind;

constexpr std::string_view paste_start = "\x1b[200~";
constexpr std::string_view paste_end = "\x1b[201~";

/// By what follows `ESC [` or `ESC O`.
std::string sequence_name(std::string_view sequence) {
    static const std::map<std::string_view, std::string_view> names{
        {"A", "up"},        {"B", "down"},      {"C", "right"},           {"D", "left"},
        {"H", "home"},      {"F", "end"},       {"1~", "home"},           {"4~", "end"},
        {"7~", "home"},     {"8~", "end"},      {"3~", "delete"},         {"5~", "pageup"},
        {"6~", "pagedown"}, {"Z", "shift-tab"}, {"M", "enter"},           {"1;5D", "alt-b"},
        {"1;5C", "alt-f"},  {"1;3D", "alt-b"},  {"1;3C", "alt-f"},        {"13;2u", "alt-enter"},
        {"1;2A", "K"},      {"1;2B", "J"},      {"27;2;13~", "alt-enter"}};
    const auto found = names.find(sequence);
    return found != names.end() ? std::string(found->second) : "";
}

std::string control_name(char byte) {
    switch (byte) {
    case '\r':
    case '\n': // what Enter became if it was typed before we had the terminal
        return "enter";
    case '\t':
        return "tab";
    case '\b':
    case '\x7f':
        return "backspace";
    default:
        return std::string("ctrl-") + static_cast<char>(byte | 0x60);
    }
}

/// `BUTTON;X;Y` of a press.
void add_mouse(std::string_view report, std::vector<Input>& inputs) {
    static const std::map<std::string, Kind> kinds{
        {"0", Kind::click}, {"64", Kind::wheel_up}, {"65", Kind::wheel_down}};
    const Strings fields = split(report, ';');
    const auto cell = [](const std::string& field) { return static_cast<int>(parse_integer(field).value_or(0) - 1); };
    if (fields.size() == 3 && kinds.contains(fields[0])) {
        inputs.push_back({kinds.at(fields[0]), "", {cell(fields[1]), cell(fields[2])}});
    }
}

std::size_t take_sequence(std::string_view bytes, std::vector<Input>& inputs) {
    const auto* last = std::find_if(bytes.begin() + 2, bytes.end(), [](char byte) { return byte < ' ' || byte > '?'; });
    if (last == bytes.end()) {
        return 0;
    }
    const std::string_view sequence(bytes.begin() + 2, last + 1);
    if (sequence.starts_with('<') && sequence.ends_with('M')) {
        add_mouse(sequence.substr(1, sequence.size() - 2), inputs);
    } else if (std::string name = sequence_name(sequence); !name.empty()) {
        inputs.push_back({Kind::key, std::move(name)});
    }
    return sequence.size() + (*last < ' ' ? 1 : 2);
}

std::size_t take_escape(std::string_view bytes, std::vector<Input>& inputs) {
    if (bytes.size() == 1) {
        return 0;
    }
    const char second = bytes[1];
    if (second == '[' || second == 'O') {
        return take_sequence(bytes, inputs);
    }
    // Before any key that has no use with Alt, it is a quick Esc.
    if (!std::string_view("bfd\r\x7f").contains({&second, 1})) {
        inputs.push_back({Kind::key, "esc"});
        return 1;
    }
    inputs.push_back({Kind::key, "alt-" + (std::isalpha(second) != 0 ? std::string{second} : control_name(second))});
    return 2;
}

std::size_t take_key(std::string_view bytes, std::vector<Input>& inputs) {
    const auto first = static_cast<unsigned char>(bytes[0]);
    if (first < ' ' || first == 0x7f) {
        inputs.push_back({Kind::key, control_name(bytes[0])});
        return 1;
    }
    const std::size_t size = std::clamp(std::countl_one(first), 1, 4);
    const std::string_view character = bytes.substr(0, size);
    if (is_utf8(character)) {
        inputs.push_back({Kind::character, std::string(character)});
        return size;
    }
    const auto continues = [](char byte) { return (byte & 0xc0) == 0x80; };
    return character.size() < size && std::ranges::all_of(character.substr(1), continues) ? 0 : 1;
}

} // namespace

std::size_t InputDecoder::take_paste(std::string_view bytes, std::vector<Input>& inputs) {
    const std::size_t end = bytes.find(paste_end, m_searched);
    if (end == std::string_view::npos) {
        m_searched = bytes.size() - paste_end.size();
        return 0;
    }
    m_searched = 0;
    inputs.push_back({Kind::paste, std::string(bytes.substr(paste_start.size(), end - paste_start.size()))});
    return end + paste_end.size();
}

std::vector<Input> InputDecoder::feed(std::string_view bytes) {
    m_pending += bytes;
    std::vector<Input> inputs;
    std::string_view rest = m_pending;
    for (std::size_t used = 1; used > 0 && !rest.empty(); rest.remove_prefix(used)) {
        if (rest.starts_with(paste_start)) {
            used = take_paste(rest, inputs);
        } else {
            used = rest[0] == '\x1b' ? take_escape(rest, inputs) : take_key(rest, inputs);
        }
    }
    m_pending.erase(0, m_pending.size() - rest.size());
    return inputs;
}

Input InputDecoder::decide() {
    m_pending.clear();
    return {Kind::key, "esc"};
}

} // namespace roost::ui
