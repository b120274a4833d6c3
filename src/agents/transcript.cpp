#include "roost/agents/transcript.h"

#include "roost/agents/transcript_formats.h"
#include "roost/util/format.h"
#include "roost/util/lines.h"

namespace roost::agents {
namespace {

using Role = store::Message::Role;

/// A tool may read or print a whole file; the conversation keeps the start.
std::string shorten(const std::string& text) {
    constexpr std::size_t most = 64 << 10;
    return text.size() <= most ? text
                               : formatted("{}\n[{} more]", text.substr(0, most), format_size(text.size() - most));
}

} // namespace

void RowReport::send(store::Message message) {
    if (message.text.empty() && (message.role == Role::user || message.role == Role::assistant)) {
        return;
    }
    message.time = m_time;
    m_cursor.usage.errors += message.error ? 1 : 0;
    m_sink(message);
}

void RowReport::user(const std::string& text) {
    send({.role = Role::user, .text = text});
}

void RowReport::assistant(const std::string& text) {
    send({.role = Role::assistant, .text = text});
}

void RowReport::failure(const std::string& text) {
    send({.role = Role::assistant, .text = text, .error = true});
}

void RowReport::tool_use(const std::string& call, const std::string& tool, const Json& input) {
    ++m_cursor.usage.tools[tool];
    const std::string text = input.is_string() ? input.get<std::string>() : dump_json(input);
    send({.role = Role::tool_use, .text = shorten(text), .tool = tool, .call = call});
}

void RowReport::tool_result(const std::string& call, const std::string& text, bool failed) {
    send({.role = Role::tool_result, .text = shorten(text), .call = call, .error = failed});
}

void RowReport::model(const std::string& name) {
    if (!name.empty()) {
        m_cursor.usage.model = name;
    }
}

void RowReport::tokens(const std::string& reply, std::int64_t input, std::int64_t output) {
    const bool corrects = !reply.empty() && reply == m_cursor.reply;
    store::Usage& usage = m_cursor.usage;
    usage.input_tokens = usage.input_tokens.value_or(0) + input - (corrects ? m_cursor.reply_input : 0);
    usage.output_tokens = usage.output_tokens.value_or(0) + output - (corrects ? m_cursor.reply_output : 0);
    m_cursor.reply = reply;
    m_cursor.reply_input = input;
    m_cursor.reply_output = output;
}

bool RowReport::is_new(const std::string& key) {
    constexpr std::size_t remembered = 256;
    Strings& recent = m_cursor.recent;
    const std::string mark = fingerprint(key);
    if (std::ranges::contains(recent, mark)) {
        return false;
    }
    if (recent.size() >= remembered) {
        recent.erase(recent.begin());
    }
    recent.push_back(mark);
    return true;
}

void turn_to(TranscriptCursor& cursor, const fs::path& file) {
    cursor.file = file;
    cursor.offset = 0;
    cursor.floor = cursor.latest;
}

void read_transcript(std::string_view format, TranscriptCursor& cursor, const store::MessageSink& sink, Time until) {
    const RowReader read_row = row_reader(format);
    if (read_row == nullptr || size_of_file(cursor.file) == 0) {
        return;
    }
    if (cursor.offset > 0 && fingerprint_before(cursor.file, cursor.offset) != cursor.tail) {
        turn_to(cursor, cursor.file);
    }
    cursor.offset = read_lines(cursor.file, cursor.offset, [&](std::string_view line) {
        const Json row = parse_line(line);
        const Time stated = parse_time(string_at(row, "timestamp"));
        const Time time = stated != 0 ? stated : cursor.latest;
        if ((cursor.floor == 0 || time > cursor.floor) && (until == 0 || time <= until)) {
            cursor.latest = std::max(cursor.latest, time);
            RowReport report(cursor, sink, time);
            read_row(row, report);
        }
    });
    cursor.tail = fingerprint_before(cursor.file, cursor.offset);
}

std::string last_answer(std::string_view format, const fs::path& file) {
    constexpr std::uint64_t window = 512 << 10;
    const std::uint64_t size = size_of_file(file);
    TranscriptCursor cursor{.file = file, .offset = size - std::min(size, window)};
    cursor.tail = fingerprint_before(file, cursor.offset);
    std::string answer;
    read_transcript(format, cursor, [&](const store::Message& message) {
        answer = message.role == Role::assistant && !message.error ? message.text : "";
    });
    return answer;
}

} // namespace roost::agents
