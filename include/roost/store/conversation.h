#pragma once

#include <functional>

#include "roost/util/clock.h"
#include "roost/util/files.h"
#include "roost/util/json_fwd.h"

namespace roost::store {

/// One step of a conversation, in the form that all agents share: an item of `conversation.json`.
struct Message {
    enum class Role { user, assistant, tool_use, tool_result };

    Role role = Role::user;
    Time time = 0;
    std::string text;   ///< as the agent wrote it, so not yet printable; of a tool use, its input as JSON
    std::string tool;   ///< a tool use's name
    std::string call;   ///< pairs a tool use with its result
    bool error = false; ///< a tool that failed, or an error in place of an answer

    bool operator==(const Message&) const = default;
};

using MessageSink = std::function<void(const Message&)>;

std::string_view name_of(Message::Role role);
Json message_to_json(const Message& message);

/// Nothing if it is no message.
std::optional<Message> message_from_json(const Json& json);

/// A tool use's most telling argument, such as its command or its file; of any other message, its text.
std::string gist(const Message& message);

fs::path conversation_file(const std::string& id);

/// Hands over the messages of `conversation.json`, oldest first, skipping damaged ones. With `last`, only so many, at a
/// cost that does not grow with the file. `fleet::refresh_record` makes it current.
void read_conversation(const std::string& id, const MessageSink& sink, std::optional<std::size_t> last = {});

/// How far `conversation.json` was written, so that a writer can go on from there whatever a crash left behind.
struct ConversationMark {
    std::uint64_t size = 0; ///< up to the end of the last message
    std::string tail;       ///< a fingerprint of the bytes before that
};

/// Adds to `conversation.json` in place. The file is a whole JSON array after each write. One writer at a time.
class ConversationWriter {
public:
    /// Whether the file still holds what the mark was taken from.
    static bool can_continue(const std::string& id, const ConversationMark& mark);

    /// Writes the file anew from the messages that can still be read, and sets the mark. If anything was left out, the
    /// original stays beside it. Returns the time of the latest message.
    static Time salvage(const std::string& id, ConversationMark& mark);

    /// Whatever follows the mark is replaced.
    ConversationWriter(const std::string& id, const ConversationMark& mark);

    void add(const Message& message);

    /// Drops every message.
    void restart();

    /// Writes what is pending.
    ConversationMark commit();

private:
    fs::path m_path;
    Fd m_file;
    std::uint64_t m_size;
    std::string m_pending;
};

} // namespace roost::store
