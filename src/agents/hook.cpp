#include "roost/agents/hook.h"

#include <unistd.h>

#include "roost/agents/memory.h"
#include "roost/store/conversation.h"
#include "roost/store/record.h"
#include "roost/util/format.h"
#include "roost/util/platform.h"
#include "roost/util/unicode.h"

namespace roost::agents {
namespace {

bool has_items(const Json& payload, const char* name) {
    return member(payload, name).is_array() && !payload[name].empty();
}

std::string describe_tool(const Json& payload) {
    const Json input = payload.value("tool_input", Json());
    if (has_items(input, "questions")) {
        return one_line(string_at(input["questions"][0], "question"), summary_width);
    }
    const store::Message use{.role = store::Message::Role::tool_use, .text = dump_json(input)};
    return one_line(string_at(payload, "tool_name") + " " + store::gist(use), summary_width);
}

store::Event turn_end(const std::string& hook, const Json& payload) {
    store::Event event{.name = "idle"};
    const std::string said = string_at(payload, "last_assistant_message");
    if (hook == "StopFailure") {
        const std::string kind = string_at(payload, "error");
        event.data["error"] = !said.empty() ? said : !kind.empty() ? kind : "the model's request failed";
    } else if (hook == "Interrupt") {
        event.data["interrupted"] = true;
    } else {
        event.text = said;
    }
    for (const auto& [field, list] : {std::pair{"background", "background_tasks"}, {"scheduled", "session_crons"}}) {
        if (has_items(payload, list)) {
            event.data[field] = true;
        }
    }
    return event;
}

std::optional<store::Event> translate(const std::string& hook, const Json& payload) {
    if (hook == "SessionStart") {
        const std::string source = string_at(payload, "source");
        return store::Event{.name = "session",
                            .data = {{"resumed", source == "resume"}, {"cleared", source == "clear"}}};
    }
    if (hook == "UserPromptSubmit") {
        return store::Event{.name = "working", .text = one_line(string_at(payload, "prompt"), summary_width)};
    }
    if (hook == "PreToolUse" || hook == "PermissionRequest") {
        return store::Event{.name = hook == "PreToolUse" ? "working" : "waiting", .text = describe_tool(payload)};
    }
    if (hook == "PostToolUse") {
        return store::Event{.name = "working"};
    }
    if (hook == "Stop" || hook == "StopFailure" || hook == "Interrupt") {
        return turn_end(hook, payload);
    }
    return std::nullopt;
}

/// Our parent, or its parent if that is only the shell which runs the hook's command line.
std::optional<platform::ProcessInfo> reporter() {
    const auto parent = platform::process_info(getppid());
    const Strings argv = platform::process_arguments(getppid());
    const bool is_hook_shell = !argv.empty() && argv.back().contains("ROOST_BIN\" hook");
    return parent && is_hook_shell ? platform::process_info(parent->parent) : parent;
}

} // namespace

std::optional<store::Event> event_of_hook(const Json& payload) {
    const std::string hook = string_at(payload, "hook_event_name");
    auto event = translate(hook, payload);
    const bool from_subagent = !string_at(payload, "agent_id").empty();
    if (!event || (from_subagent && event->name != "waiting")) {
        return std::nullopt;
    }
    event->source = "hook";
    event->data["hook"] = hook;
    for (const auto& [field, name] : {std::pair{"conversation", "session_id"}, {"transcript", "transcript_path"}}) {
        if (const std::string value = string_at(payload, name); !value.empty() && !from_subagent) {
            event->data[field] = value;
        }
    }
    return event;
}

bool hook_is_from_agent(const std::string& id) {
    const auto identity = [](const std::optional<platform::ProcessInfo>& process) {
        return process ? formatted("{} {}\n", process->pid, process->started) : "";
    };
    const fs::path file = store::record_dir(id) / "reporter";
    const std::string known = read_file_if_present(file).value_or("");
    const std::string ours = identity(reporter());
    const auto known_pid = parse_integer(known.substr(0, known.find(' ')));
    if (known_pid && identity(platform::process_info(static_cast<pid_t>(*known_pid))) == known) {
        return ours == known;
    }
    write_file(file, ours);
    return true;
}

} // namespace roost::agents
