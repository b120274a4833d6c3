#include "support/parsers.h"

#include "roost/agents/transcript_formats.h"
#include "roost/config/adapter.h"
#include "roost/ipc/connection.h"
#include "roost/ipc/subscription.h"
#include "roost/remote/terminal_filter.h"
#include "roost/remote/wire.h"
#include "roost/store/table.h"
#include "roost/tmux/listing.h"
#include "roost/ui/coloured.h"
#include "roost/ui/input.h"
#include "roost/util/unicode.h"

namespace roost::test {
namespace {

void expect(bool holds, const char* promise) {
    if (!holds) {
        throw std::logic_error(promise);
    }
}

/// Refusing input is no fault.
void unless_refused(const std::function<void()>& parse) {
    try {
        parse();
    } catch (const Error&) {
    } catch (const Json::exception&) {
    }
}

void check_tmux(const std::string& input) {
    tmux::parse_control_reply(split(input, '\n'), "n");
    std::string_view batch = input;
    tmux::take_reply(batch, "n");
    const tmux::Listing listing = tmux::parse_listing(input);
    tmux::control_hazard(listing);
    expect(listing.people().size() <= listing.clients.size(), "people are clients");

    Strings lines{"%begin 1 1 1"};
    const Strings body = split(input, '\n');
    append(lines, body);
    append(lines, {"%end 1 1 1", "%begin 1 2 1", "n-ok", "%end 1 2 1", "%begin 1 3 1", "n-end"});
    const auto [reply, notifications] = tmux::parse_control_reply(lines, "n");
    expect(reply.ok && split(reply.output, '\n') == body && notifications.empty(), "a pane's text is only data");
}

void check_messages(const std::string& input) {
    unless_refused([&] {
        ipc::Fleet fleet;
        fleet.apply(ipc::parse_reply(input));
        std::vector<const store::AgentView*> views;
        for (const auto& [id, view] : fleet.agents) {
            views.push_back(&view);
            dump_json(view);
        }
        const std::string table = format_table(store::agent_table(views, now()), {.width = 80});
        expect(printable(table) == table, "a table is printable");
    });
}

void check_frames(const std::string& input) {
    unless_refused([&] {
        remote::FrameReader reader;
        reader.feed(input.substr(0, input.size() / 2));
        reader.feed(input.substr(input.size() / 2));
        while (const auto frame = reader.next()) {
            expect(frame->is_object(), "a frame is an object");
        }
    });
}

void check_escapes(const std::string& input) {
    const std::string safe = printable(input);
    expect(is_utf8(safe) && printable(safe) == safe && !safe.contains("\x1b"), "printable text is safe");
    expect(display_width(one_line(input, 20)) <= 20, "one line fits");
    for (const ui::Line& line : ui::fold(ui::parse_coloured(input), 30)) {
        for (const ui::Span& span : line) {
            expect(printable(span.text) == span.text, "a pane's text is printable");
        }
    }
    remote::TerminalFilter filter(false);
    std::string shown = filter.pass(input.substr(0, input.size() / 2));
    shown += filter.pass(input.substr(input.size() / 2));
    shown = replace_all(replace_all(shown + filter.finish(), "\x1b[K", ""), "\r", "");
    expect(printable(shown) == shown, "a host's text is printable");
}

void check_keys(const std::string& input) {
    const auto decode = [&](std::size_t step) {
        ui::InputDecoder decoder;
        std::string typed;
        for (std::size_t at = 0; at < input.size(); at += step) {
            for (const ui::Input& key : decoder.feed(std::string_view(input).substr(at, step))) {
                typed += key.text + "|";
            }
        }
        return typed;
    };
    expect(decode(1) == decode(input.size()), "keys do not depend on how reads split them");
}

void check_transcripts(const std::string& input) {
    std::vector<Json> rows;
    for (const std::string& line : split(input, '\n')) {
        unless_refused([&] { rows.push_back(parse_json(line, "a row")); });
    }
    for (const std::string& format : config::builtin_adapters()) {
        agents::TranscriptCursor cursor;
        const store::MessageSink sink = [](const store::Message& /*message*/) {};
        for (const Json& row : rows) {
            agents::RowReport report(cursor, sink, 1);
            unless_refused([&] { agents::row_reader(format)(row, report); });
        }
    }
}

} // namespace

const std::map<std::string, ParserCheck>& parser_checks() {
    static const std::map<std::string, ParserCheck> checks{
        {"tmux", check_tmux},       {"messages", check_messages}, {"frames", check_frames},
        {"escapes", check_escapes}, {"keys", check_keys},         {"transcripts", check_transcripts}};
    return checks;
}

} // namespace roost::test
