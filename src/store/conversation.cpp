#include "roost/store/conversation.h"

#include <array>
#include <fcntl.h>
#include <span>
#include <unistd.h>

#include "roost/store/record.h"
#include "roost/util/error.h"
#include "roost/util/json.h"
#include "roost/util/lines.h"

namespace roost::store {
namespace {

constexpr std::array<std::string_view, 4> role_names{"user", "assistant", "tool_use", "tool_result"};

void read_messages(const fs::path& file, std::uint64_t offset, const MessageSink& sink) {
    read_lines(file, offset, [&](std::string_view line) {
        if (const auto message = message_from_json(parse_line(line.substr(0, line.rfind('}') + 1)))) {
            sink(*message);
        }
    });
}

} // namespace

std::string_view name_of(Message::Role role) {
    return role_names.at(static_cast<std::size_t>(role));
}

Json message_to_json(const Message& message) {
    Json json{{"role", name_of(message.role)}, {"time", format_time(message.time)}, {"text", message.text}};
    if (!message.tool.empty()) {
        json["tool"] = message.tool;
    }
    if (!message.call.empty()) {
        json["call"] = message.call;
    }
    if (message.error) {
        json["error"] = true;
    }
    return json;
}

std::optional<Message> message_from_json(const Json& json) {
    const auto* role = std::ranges::find(role_names, string_at(json, "role"));
    if (role == role_names.end()) {
        return std::nullopt;
    }
    return Message{.role = static_cast<Message::Role>(role - role_names.begin()),
                   .time = parse_time(string_at(json, "time")),
                   .text = string_at(json, "text"),
                   .tool = string_at(json, "tool"),
                   .call = string_at(json, "call"),
                   .error = member(json, "error") == true};
}

std::string gist(const Message& message) {
    const Json input = message.role == Message::Role::tool_use ? parse_line(message.text) : Json();
    for (const char* key :
         {"command", "cmd", "pattern", "file_path", "filePath", "path", "url", "query", "description"}) {
        if (std::string value = string_at(input, key); !value.empty()) {
            return value;
        }
    }
    return message.text;
}

fs::path conversation_file(const std::string& id) {
    return record_dir(id) / "conversation.json";
}

void read_conversation(const std::string& id, const MessageSink& sink, std::optional<std::size_t> last) {
    const fs::path file = conversation_file(id);
    if (!last) {
        return read_messages(file, 0, sink);
    }
    const std::uint64_t size = size_of_file(file);
    std::vector<Message> messages;
    for (std::uint64_t window = 0; messages.size() < *last && window < size;) {
        window = std::min(size, window * 4 + 65536);
        messages.clear();
        read_messages(file, size - window, [&](const Message& message) { messages.push_back(message); });
    }
    for (const Message& message : std::span(messages).last(std::min(*last, messages.size()))) {
        sink(message);
    }
}

Time ConversationWriter::salvage(const std::string& id, ConversationMark& mark) {
    const fs::path file = conversation_file(id);
    const fs::path original = record_dir(id) / "conversation.damaged.json";
    fs::rename(file, original);
    ConversationWriter writer(id, {});
    Time latest = 0;
    const auto keep = [&](const Message& message) {
        writer.add(message);
        latest = std::max(latest, message.time);
    };
    read_messages(original, 0, keep);
    // An editor or jq may have laid it out otherwise than one message a line.
    for (const Json& item : latest == 0 ? parse_line(read_file(original)) : Json()) {
        if (const auto message = message_from_json(item)) {
            keep(*message);
        }
    }
    mark = writer.commit();
    if (size_of_file(file) == size_of_file(original)) {
        fs::remove(original);
    }
    return latest;
}

bool ConversationWriter::can_continue(const std::string& id, const ConversationMark& mark) {
    return fingerprint_before(conversation_file(id), mark.size) == mark.tail;
}

ConversationWriter::ConversationWriter(const std::string& id, const ConversationMark& mark)
    : m_path(conversation_file(id)), m_file(open_file(m_path, O_WRONLY | O_CREAT)), m_size(mark.size) {}

void ConversationWriter::add(const Message& message) {
    constexpr std::size_t most_pending = 1 << 20;
    m_pending += m_size == 0 && m_pending.empty() ? "[\n" : ",\n";
    m_pending += dump_json(message_to_json(message));
    if (m_pending.size() > most_pending) {
        commit();
    }
}

void ConversationWriter::restart() {
    m_size = 0;
    m_pending.clear();
}

ConversationMark ConversationWriter::commit() {
    const std::uint64_t size = m_size + m_pending.size();
    m_pending += size == 0 ? "[]\n" : "\n]\n";
    // An unchanged file keeps its time, which is what readers and the mirror go by.
    if (read_bytes(m_path, m_size, m_pending.size() + 1) != m_pending) {
        lseek(m_file.get(), static_cast<off_t>(m_size), SEEK_SET);
        write_all(m_file.get(), m_pending, m_path);
        if (ftruncate(m_file.get(), static_cast<off_t>(m_size + m_pending.size())) != 0) {
            throw_errno("cannot write " + m_path.string());
        }
    }
    m_size = size;
    m_pending.clear();
    return {size, fingerprint_before(m_path, size)};
}

} // namespace roost::store
