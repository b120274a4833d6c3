#include "roost/tmux/protocol.h"

#include <algorithm>

#include "roost/util/unicode.h"

namespace roost::tmux {
namespace {

bool is_plain(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.' ||
           c == '/' || c == '-';
}

std::string success_marker(const std::string& nonce) {
    return nonce + "-ok";
}

std::string end_marker(const std::string& nonce) {
    return nonce + "-end";
}

Reply reply_from(std::string_view output, const std::string& nonce) {
    const std::size_t marker = output.rfind(success_marker(nonce) + "\n");
    return {.ok = marker != std::string_view::npos, .output = std::string(output.substr(0, marker))};
}

} // namespace

std::string quote(std::string_view word) {
    if (!word.empty() && std::ranges::all_of(word, is_plain)) {
        return std::string(word);
    }
    std::string quoted = "\"";
    for (const char c : word) {
        const auto byte = static_cast<unsigned char>(c);
        if (is_plain(c) || c == ' ') {
            quoted += c;
        } else {
            quoted += {'\\', static_cast<char>('0' + (byte >> 6)), static_cast<char>('0' + ((byte >> 3) & 7)),
                       static_cast<char>('0' + (byte & 7))};
        }
    }
    return quoted + '"';
}

std::string render(const Line& line) {
    std::string text;
    for (const Strings& command : line) {
        text += text.empty() ? "" : " ;";
        for (const std::string& word : command) {
            text.append(text.empty() ? "" : " ").append(quote(word));
        }
    }
    return text;
}

std::string literal(std::string_view text, std::size_t width) {
    return replace_all(one_line(text, width), "#", "##");
}

std::string frame_request(const Line& line, const std::string& nonce) {
    return render(line) + (line.empty() ? "" : " ; ") + "display-message -p " + success_marker(nonce) +
           "\ndisplay-message -p " + end_marker(nonce) + "\n";
}

std::optional<Reply> take_reply(std::string_view& output, const std::string& nonce) {
    const std::string marker = end_marker(nonce) + "\n";
    const std::size_t end = output.find(marker);
    if (end == std::string_view::npos) {
        return std::nullopt;
    }
    Reply reply = reply_from(output.substr(0, end), nonce);
    output.remove_prefix(end + marker.size());
    return reply;
}

bool ends_request(std::string_view line, const std::string& nonce) {
    return line.starts_with(nonce) && line == end_marker(nonce);
}

ControlReply parse_control_reply(const Strings& lines, const std::string& nonce) {
    constexpr std::string_view begin = "%begin ";
    std::string output;
    Strings errors;
    Strings notifications;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        if (!line->starts_with(begin)) {
            if (line->starts_with('%') && !line->starts_with("%end ")) {
                notifications.push_back(*line);
            }
            continue;
        }
        // The last match is the real one: text that imitates it can only stand inside the block.
        const std::string fields = line->substr(begin.size());
        const std::string end = "%end " + fields;
        const std::string error = "%error " + fields;
        const auto closing = std::find_if(lines.rbegin(), std::make_reverse_iterator(line + 1),
                                          [&](const std::string& later) { return later == end || later == error; });
        if (closing.base() == line + 1) {
            break; // the block of the end marker, still open
        }
        const auto body_end = closing.base() - 1;
        // Other flags mark the output of the user's hooks.
        for (auto body = line + 1; fields.ends_with(" 1") && body != body_end; ++body) {
            if (*closing == error) {
                errors.push_back(*body);
            } else {
                output.append(*body).push_back('\n');
            }
        }
        line = body_end;
    }
    ControlReply result{reply_from(output, nonce), std::move(notifications)};
    result.reply.error = join(errors, "; ");
    return result;
}

} // namespace roost::tmux
