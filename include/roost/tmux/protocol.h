#pragma once

#include <optional>

#include "roost/util/text.h"

namespace roost::tmux {

/// Commands that run together, each as its words. If one fails the rest are dropped.
using Line = std::vector<Strings>;

/// One word for tmux's parser. Any bytes but NUL arrive unchanged; tmux may still expand them as a format.
std::string quote(std::string_view word);

/// The commands as one line of text, such as `if-shell` takes.
std::string render(const Line& line);

/// Text that shows as itself in a format or a status line: printable, on one line, and with `#` doubled.
std::string literal(std::string_view text, std::size_t width = 200);

struct Reply {
    bool ok = false;
    std::string output;
    std::string error;
    bool server_gone = false; ///< no server listens on the socket
};

/// A line, then markers that show whether it succeeded and where its output ends.
/// A pane's text can imitate tmux's own framing, but cannot guess the nonce.
std::string frame_request(const Line& line, const std::string& nonce);

/// Takes the reply to `nonce` from the front of a batch's output; nothing if the output stops short of it.
std::optional<Reply> take_reply(std::string_view& output, const std::string& nonce);

/// What a control client printed up to the end of a request.
struct ControlReply {
    Reply reply;
    Strings notifications;
};

/// Whether this line of a control client ends the request's output.
bool ends_request(std::string_view line, const std::string& nonce);

/// Sorts those lines, the last included, into the reply and the notifications that came between its blocks.
ControlReply parse_control_reply(const Strings& lines, const std::string& nonce);

} // namespace roost::tmux
