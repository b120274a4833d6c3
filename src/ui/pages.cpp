#include "roost/ui/pages.h"

#include <algorithm>

#include "roost/ui/characters.h"
#include "roost/ui/coloured.h"
#include "roost/ui/widgets.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

using Role = store::Message::Role;

bool is_blank(const Line& line) {
    return std::ranges::all_of(line, [](const Span& span) { return trim(span.text).empty(); });
}

/// A paragraph that hangs from a two-cell bullet.
void add_bulleted(Lines& lines, const Span& bullet, std::string_view text, int width, Style style = {}) {
    const std::size_t first = lines.size();
    add_paragraph(lines, trim(text), width, style, {std::string(width_of(bullet.text), ' ')});
    lines[first][0] = bullet;
}

void add_message(Lines& lines, const store::Message& message, int width) {
    constexpr std::size_t longest = 8000;
    const std::size_t room = std::max(width - 4, 0);
    if (message.role == Role::tool_use) {
        const std::string tool = one_line(message.tool, room);
        lines.push_back(
            {{"  " + tool + " ", ink::cyan}, {one_line(store::gist(message), room - display_width(tool)), ink::faint}});
    } else if (message.role != Role::tool_result) {
        const bool user = message.role == Role::user;
        const std::string text = message.text.size() > longest ? message.text.substr(0, longest) + "…" : message.text;
        lines.resize(lines.size() + (lines.empty() ? 0 : 1));
        add_bulleted(lines, user ? Span{"❯ ", ink::accent} : Span{"● ", ink::faint}, text, width,
                     message.error ? ink::red : (user ? ink::strong : ink::plain));
    } else if (message.error) {
        lines.push_back({{"  ✗ " + one_line(message.text, room), ink::red}});
    }
}

std::int64_t number_at(const Json& object, const char* key) {
    const Json& value = member(object, key);
    return value.is_number() ? value.get<std::int64_t>() : 0;
}

Line checkpoint_line(const Json& checkpoint, int width) {
    static const std::map<std::string, std::string> remarks{
        {"start", "the start"}, {"end", "as its process ended"}, {"rewind", "before a rewind"}};
    const std::string kind = string_at(checkpoint, "kind");
    const Time time = parse_time(string_at(checkpoint, "time"));
    Line line{{formatted("{:>3}  ", number_at(checkpoint, "turn")), ink::accent},
              {formatted("{:>3} ago  ", format_age(now() - time)), ink::faint}};
    const Line counts = line_counts(number_at(checkpoint, "added"), number_at(checkpoint, "removed"));
    line.insert(line.end(), counts.begin(), counts.end());
    line.push_back({std::string(std::max(1, 12 - width_of(counts)), ' ')});
    const std::size_t room = std::max(0, width - width_of(line));
    line.push_back(remarks.contains(kind) ? Span{remarks.at(kind), ink::faint}
                                          : Span{one_line(string_at(checkpoint, "prompt"), room)});
    return line;
}

void add_removal(Lines& lines, const Json& row, bool done, int width) {
    lines.resize(lines.size() + (lines.empty() ? 0 : 1));
    Line& head = lines.emplace_back(Line{{printable(string_at(row, "id")), ink::strong}});
    for (const auto& [key, noun] : {std::pair{"worktree", "tree"}, {"branch", "branch"}, {"record", "record"}}) {
        if (const std::string fate = string_at(row, key); !fate.empty()) {
            const bool kept = fate == "kept";
            const char* verb = kept ? (done ? "kept" : "keep") : (done ? "removed" : "remove");
            head.push_back({formatted("  {} {}", verb, noun), kept ? ink::green : ink::red});
        }
    }
    add_paragraph(lines, string_at(row, "reason"), width, ink::faint, {"  "});
    for (const std::string& kept : row.value("kept", Strings())) {
        add_paragraph(lines, done || !kept.starts_with("kept ") ? kept : "keeping" + kept.substr(4), width, ink::yellow,
                      {"  "});
    }
    if (Strings trashed = row.value("trashed", Strings()); !trashed.empty()) {
        const std::string count = count_of(trashed.size(), "ignored file");
        trashed.resize(std::min<std::size_t>(trashed.size(), 20));
        add_paragraph(lines, formatted("{} to the trash: {}", count, join(trashed, ", ")), width, ink::faint, {"  "});
    }
}

/// At most `most` lines of it, so that a long question leaves room for its choices.
void add_quoted(Lines& lines, const std::string& text, int width, Style style, std::size_t most) {
    const std::size_t limit = lines.size() + most;
    add_paragraph(lines, trim(std::string_view(text).substr(0, 4000)), width, style, {"┃ ", {style.foreground}});
    if (lines.size() > limit) {
        lines.resize(limit);
        lines.back() = {lines.back()[0], {"…", ink::faint}};
    }
}

} // namespace

Content notice(std::string text, Style style) {
    return [text = std::move(text), style](int width) {
        Page page;
        add_paragraph(page.lines, text, width, style);
        return page;
    };
}

Content pane_content(std::string_view capture) {
    Lines lines = parse_coloured(capture);
    while (!lines.empty() && is_blank(lines.back())) {
        lines.pop_back();
    }
    return [lines = std::move(lines)](int width) { return Page{.lines = fold(lines, width), .from_end = true}; };
}

Content conversation_content(const Agent& agent, std::vector<store::Message> messages) {
    if (messages.empty()) {
        messages = {{.role = Role::user, .text = agent.task}, {.role = Role::assistant, .text = agent.summary}};
        std::erase_if(messages, [](const store::Message& message) { return message.text.empty(); });
    }
    if (messages.empty()) {
        return notice("Nothing has been said yet.");
    }
    return [messages = std::move(messages)](int width) {
        Page page{.from_end = true};
        for (const store::Message& message : messages) {
            add_message(page.lines, message, width);
        }
        return page;
    };
}

Content checkpoints_content(const Json& checkpoints) {
    if (checkpoints.empty()) {
        return notice("No checkpoints. An agent with a tree of its own gets one after each turn.");
    }
    return [checkpoints](int width) {
        Page page{.from_end = true};
        for (const Json& checkpoint : checkpoints) {
            page.items.push_back(static_cast<int>(page.lines.size()));
            page.values.push_back(std::to_string(number_at(checkpoint, "turn")));
            page.lines.push_back(checkpoint_line(checkpoint, width));
        }
        return page;
    };
}

Content requests_content(const Agent& agent) {
    if (agent.insights.requests.empty()) {
        return notice("No pull request is known for its branch.");
    }
    return [requests = agent.insights.requests](int width) {
        Page page;
        for (const store::RequestInsight& request : requests) {
            const Span badge = request_badge(request);
            page.items.push_back(static_cast<int>(page.lines.size()));
            page.values.push_back(request.url);
            page.lines.push_back({badge, {" " + request.standing + "  ", badge.style}, {printable(request.title)}});
            add_paragraph(page.lines, request.url, width, ink::faint, {"  "});
        }
        return page;
    };
}

Content removal_content(const Json& rows, bool done) {
    return [rows, done](int width) {
        Page page;
        for (const Json& row : rows) {
            add_removal(page.lines, row, done, width);
        }
        return page;
    };
}

Lines attention_lines(const Agent& agent, int width) {
    Lines lines;
    if (agent.state == store::State::waiting) {
        add_quoted(lines, agent.question.empty() ? "It is waiting for you." : agent.question, width,
                   ink::yellow.with(Style::bold), 6);
        for (std::size_t index = 0; index < agent.choices.size(); ++index) {
            lines.push_back({{"┃ ", ink::yellow},
                             {formatted("{} ", index + 1), ink::accent},
                             {one_line(agent.choices[index], std::max(0, width - 4))}});
        }
    }
    if (!agent.error.empty()) {
        add_quoted(lines, agent.error, width, ink::red, 3);
    }
    if (!agent.insights.conflicts.empty()) {
        add_quoted(lines, "▲ conflicts with " + join(agent.insights.conflicts, ", "), width, ink::red, 2);
    }
    if (agent.stale_since != 0) {
        const std::string age = format_age(now() - agent.stale_since);
        add_quoted(lines, formatted("{} was last heard {} ago", agent.host, age), width, ink::red, 2);
    }
    if (!agent.caveat.empty()) {
        add_quoted(lines, agent.caveat, width, ink::faint, 2);
    }
    return lines;
}

} // namespace roost::ui
