#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/records.h"
#include "roost/store/conversation.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/local_time.h"
#include "roost/util/pager.h"
#include "roost/util/unicode.h"

namespace roost::cli::logs_verb {

using store::Message;
using Role = Message::Role;

std::string heading(std::string_view who, Colour colour, Time time) {
    return paint(who, colour) + "  " + paint(format_local_time(time), Colour::dim) + "\n";
}

/// Each line indented, and coloured by itself, as pagers need.
std::string block(std::string_view text, std::string_view indent, Colour colour = Colour::plain) {
    std::string lines;
    for (const std::string& line : split(printable(text), '\n')) {
        lines += line.empty() ? "\n" : std::string(indent) + paint(line, colour) + "\n";
    }
    return lines;
}

std::string show_tool(const Message& message, bool full) {
    const std::size_t width = std::max<std::size_t>(terminal_width().value_or(160), 60);
    if (message.role == Role::tool_use) {
        const std::string tool = one_line(message.tool, 40);
        const std::string input =
            full ? printable(message.text) : one_line(gist(message), width - 4 - display_width(tool));
        return formatted("  {} {}\n", paint(tool, Colour::yellow), input);
    }
    const std::string_view text = trim(message.text);
    const std::size_t more = std::ranges::count(text, '\n');
    const std::string brief = one_line(text.substr(0, text.find('\n')), width - 24) +
                              (more > 0 ? formatted(" (+{})", count_of(more, "line")) : "");
    return block(full ? text : brief, "    ", message.error ? Colour::red : Colour::dim);
}

void show_conversation(const store::Record& record, std::optional<std::size_t> last, bool full) {
    Pager pager;
    std::optional<bool> users_turn;
    bool spoke = false;
    const auto show = [&](const Message& message) {
        const bool user = message.role == Role::user;
        if (user || users_turn != user) {
            pager.write(users_turn.has_value() ? "\n" : "");
            pager.write(user ? heading("you", Colour::cyan, message.time)
                             : heading(one_line(record.agent, 40), Colour::green, message.time));
        }
        users_turn = user;
        spoke = spoke || !user;
        pager.write(user || message.role == Role::assistant
                        ? block(message.text, "  ", message.error ? Colour::red : Colour::plain)
                        : show_tool(message, full));
    };
    store::read_conversation(record.id, show, last);
    const bool wanted = !spoke || store::load_status(record.id).state == store::State::failed;
    if (const std::string output = wanted ? fleet::pane_output(record.id) : ""; !trim(output).empty()) {
        pager.write("\n" + paint("output", Colour::green) + "\n" + block(output, ""));
    }
}

void show_json(const std::string& id, std::optional<std::size_t> last) {
    bool first = true;
    const auto show = [&](const Message& message) {
        print((std::exchange(first, false) ? "[" : ",") + dump_json(message_to_json(message)));
    };
    store::read_conversation(id, show, last);
    print(first ? "[]\n" : "]\n");
}

Exit run(const Arguments& given) {
    const auto last = given.has("--last") ? std::optional<std::size_t>(given.count("--last")) : std::nullopt;
    const store::Record record = store::load_record(fleet::resolve_id(given.value("ID")));
    fleet::refresh_records({record.id}, terminal_console());
    given.has("--json") ? show_json(record.id, last) : show_conversation(record, last, given.has("--full"));
    return Exit::done;
}

Verb describe() {
    return {.summary = "Show an agent's conversation",
            .details = "Works for any agent that has a record, with or without a pane or a tree. For a command, a "
                       "program that reports no answers, or one that failed, it also shows its pane's output. At a "
                       "terminal it uses $PAGER, else less.",
            .parameters = {{"[ID]", id_help},
                           {"--last N", "Only the last N messages"},
                           {"--full", "Show each tool's whole input and result, not one line of each"},
                           {"--json", "Print the messages as a JSON array"}},
            .example = "roost logs fix-login",
            .run = run};
}

const RegisteredVerb registered({"logs", Topic::watch, describe});

} // namespace roost::cli::logs_verb
