#include "roost/agents/transcript_formats.h"

namespace roost::agents {
namespace {

std::int64_t sum(const Json& object, std::initializer_list<std::string_view> keys) {
    std::int64_t total = 0;
    for (const std::string_view key : keys) {
        const Json& value = member(object, key);
        total += value.is_number_integer() ? std::clamp<std::int64_t>(value.get<std::int64_t>(), 0, INT32_MAX) : 0;
    }
    return total;
}

/// Content is a string, or blocks of which some hold text.
std::string text_of(const Json& content) {
    if (content.is_string()) {
        return content.get<std::string>();
    }
    Strings texts;
    for (const Json& block : content) {
        if (std::string text = string_at(block, "text"); !text.empty() && member(block, "thought") != true) {
            texts.push_back(std::move(text));
        }
    }
    return join(texts, "\n");
}

void read_claude_reply(const Json& message, RowReport& report) {
    report.assistant(text_of(member(message, "content")));
    for (const Json& block : member(message, "content")) {
        if (member(block, "type") == "tool_use") {
            report.tool_use(string_at(block, "id"), string_at(block, "name"), member(block, "input"));
        }
    }
    if (const Json& usage = member(message, "usage"); usage.is_object()) {
        report.tokens(string_at(message, "id"),
                      sum(usage, {"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"}),
                      sum(usage, {"output_tokens"}));
    }
    report.model(string_at(message, "model"));
}

void read_claude(const Json& row, RowReport& report) {
    const Json& message = member(row, "message");
    const Json& content = member(message, "content");
    const Json& attachment = member(row, "attachment");
    if (member(row, "isSidechain") == true || member(row, "isMeta") == true ||
        member(row, "isCompactSummary") == true) {
        return;
    }
    if (member(row, "isApiErrorMessage") == true) {
        report.failure(text_of(content));
    } else if (member(row, "type") == "assistant" && member(message, "model") != "<synthetic>") {
        read_claude_reply(message, report);
    } else if (member(attachment, "type") == "queued_command" && member(attachment, "commandMode") == "prompt") {
        report.user(text_of(member(attachment, "prompt")));
    } else if (member(row, "type") == "user") {
        for (const Json& block : content) {
            if (member(block, "type") == "tool_result") {
                report.tool_result(string_at(block, "tool_use_id"), text_of(member(block, "content")),
                                   member(block, "is_error") == true);
            }
        }
        report.user(text_of(content));
    }
}

/// What went to the model as the user's also holds codex's own instructions; only these events tell what was typed.
void read_codex_event(const Json& event, RowReport& report) {
    const std::string type = string_at(event, "type");
    const Json& item = member(event, "item");
    const Json& info = member(event, "info");
    if (type == "item_completed" && member(item, "type") == "UserMessage") {
        report.user(text_of(member(item, "content")));
    } else if (type == "item_completed" &&
               (member(item, "status") == "failed" || member(item, "status") == "declined")) {
        report.is_new("failed " + string_at(item, "id"));
    } else if (type == "task_complete") {
        report.failure(string_at(member(event, "error"), "message"));
    } else if (type == "token_count" && info.is_object()) {
        const Json& usage = member(info, "last_token_usage");
        report.tokens(dump_json(member(info, "total_token_usage")), sum(usage, {"input_tokens"}),
                      sum(usage, {"output_tokens"}));
    }
}

void read_codex(const Json& row, RowReport& report) {
    const Json& payload = member(row, "payload");
    const std::string type = string_at(payload, "type");
    const std::string call = string_at(payload, "call_id");
    if (member(row, "type") == "event_msg") {
        read_codex_event(payload, report);
    } else if (member(row, "type") == "turn_context") {
        report.model(string_at(payload, "model"));
    } else if (type == "message" && member(payload, "role") == "assistant") {
        report.assistant(text_of(member(payload, "content")));
    } else if (type == "function_call" || type == "custom_tool_call") {
        report.tool_use(call, string_at(payload, "name"),
                        member(payload, type == "function_call" ? "arguments" : "input"));
    } else if (type == "function_call_output" || type == "custom_tool_call_output") {
        report.tool_result(call, text_of(member(payload, "output")), !report.is_new("failed " + call));
    }
}

void read_pi(const Json& row, RowReport& report) {
    const Json& message = member(row, "message");
    const std::string role = member(row, "type") == "message" ? string_at(message, "role") : "";
    const std::string text = text_of(member(message, "content"));
    if (role == "user") {
        report.user(text);
    } else if (role == "toolResult") {
        report.tool_result(string_at(message, "toolCallId"), text, member(message, "isError") == true);
    } else if (role == "assistant") {
        report.assistant(text);
        for (const Json& block : member(message, "content")) {
            if (member(block, "type") == "toolCall") {
                report.tool_use(string_at(block, "id"), string_at(block, "name"), member(block, "arguments"));
            }
        }
        report.failure(member(message, "stopReason") == "error" ? string_at(message, "errorMessage") : "");
        const Json& usage = member(message, "usage");
        report.tokens("", sum(usage, {"input", "cacheRead", "cacheWrite"}), sum(usage, {"output"}));
        report.model(string_at(message, "model"));
    }
}

void read_opencode_part(const Json& part, RowReport& report) {
    const Json& state = member(part, "state");
    if (member(part, "type") == "tool") {
        const bool failed = member(state, "status") == "error";
        report.tool_use(string_at(part, "callID"), string_at(part, "tool"), member(state, "input"));
        report.tool_result(string_at(part, "callID"), string_at(state, failed ? "error" : "output"), failed);
    } else if (member(part, "synthetic") != true) {
        // Only streamed text has times.
        part.contains("time") ? report.assistant(string_at(part, "text")) : report.user(string_at(part, "text"));
    }
}

/// opencode keeps its history in a database, so roost's plugin writes these rows: finished parts and replies.
void read_opencode(const Json& row, RowReport& report) {
    const Json& part = member(row, "part");
    const Json& info = member(row, "info");
    // Old tool parts come again, marked, when opencode drops their output to save context.
    const bool pruned = member(member(part, "state"), "time").contains("compacted");
    if (part.is_object() && !pruned && report.is_new(string_at(part, "id"))) {
        read_opencode_part(part, report);
    } else if (info.is_object() && report.is_new(string_at(info, "id"))) {
        const Json& error = member(info, "error");
        const Json& tokens = member(info, "tokens");
        report.failure(member(error, "name") == "MessageAbortedError" ? ""
                                                                      : string_at(member(error, "data"), "message"));
        report.tokens("", sum(tokens, {"input"}) + sum(member(tokens, "cache"), {"read", "write"}),
                      sum(tokens, {"output", "reasoning"}));
        report.model(string_at(info, "modelID"));
    }
}

void read_gemini_call(const Json& call, RowReport& report) {
    const std::string id = string_at(call, "id");
    if (report.is_new("use " + id)) {
        report.tool_use(id, string_at(call, "name"), member(call, "args"));
    }
    for (const Json& part : member(call, "result")) {
        const Json& response = member(member(part, "functionResponse"), "response");
        if (response.is_object() && report.is_new("result " + id)) {
            report.tool_result(id, string_at(response, response.contains("error") ? "error" : "output"),
                               member(call, "status") == "error");
        }
    }
}

/// gemini writes a message again, whole, each time that it learns more of it.
void read_gemini(const Json& row, RowReport& report) {
    const std::string id = string_at(row, "id");
    const std::string type = string_at(row, "type");
    const std::string text = text_of(member(row, "content"));
    const bool fresh = !text.empty() && report.is_new("text " + id);
    if (type == "user" && fresh && !text.starts_with("<session_context>")) {
        report.user(text);
    } else if (type == "error" && fresh) {
        report.failure(text);
    } else if (type == "gemini") {
        report.assistant(fresh ? text : "");
        for (const Json& call : member(row, "toolCalls")) {
            read_gemini_call(call, report);
        }
        if (const Json& tokens = member(row, "tokens"); tokens.is_object() && report.is_new("tokens " + id)) {
            report.tokens("", sum(tokens, {"input"}), sum(tokens, {"output", "thoughts"}));
        }
        report.model(string_at(row, "model"));
    }
}

} // namespace

RowReader row_reader(std::string_view format) {
    static const std::map<std::string_view, RowReader> readers{{"claude", read_claude},
                                                               {"codex", read_codex},
                                                               {"pi", read_pi},
                                                               {"opencode", read_opencode},
                                                               {"gemini", read_gemini}};
    const auto found = readers.find(format);
    return found != readers.end() ? found->second : nullptr;
}

} // namespace roost::agents
