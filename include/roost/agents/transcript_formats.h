#pragma once

#include "roost/agents/transcript.h"
#include "roost/util/json.h"

namespace roost::agents {

/// What the reader of one format reports about a row.
class RowReport {
public:
    RowReport(TranscriptCursor& cursor, const store::MessageSink& sink, Time time)
        : m_cursor(cursor), m_sink(sink), m_time(time) {}

    // Empty text is no message.
    void user(const std::string& text);
    void assistant(const std::string& text);
    void failure(const std::string& text);

    void tool_use(const std::string& call, const std::string& tool, const Json& input);
    void tool_result(const std::string& call, const std::string& text, bool failed);

    void model(const std::string& name);

    /// `input` includes cached tokens. Figures for the same reply as last time replace the earlier ones.
    void tokens(const std::string& reply, std::int64_t input, std::int64_t output);

    /// False if this key has come up lately.
    bool is_new(const std::string& key);

private:
    TranscriptCursor& m_cursor;
    const store::MessageSink& m_sink;
    Time m_time;

    void send(store::Message message);
};

using RowReader = void (*)(const Json& row, RowReport& report);

/// Null for a format that roost does not know.
RowReader row_reader(std::string_view format);

} // namespace roost::agents
