#include "roost/agents/question.h"

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::agents {
namespace {

constexpr std::size_t text_width = 300;
constexpr std::size_t rows_above_choices = 14;

/// One row of a dialog, without its frame.
struct Row {
    std::string text;
    std::size_t column = 0; ///< where the text starts
    bool marked = false;
    std::int64_t number = 0; ///< of `2. Text`
};

bool take_prefix(std::string_view& text, const Strings& prefixes) {
    const auto found = std::ranges::find_if(prefixes, [&](const std::string& one) { return text.starts_with(one); });
    text = found == prefixes.end() ? text : trim(text.substr(found->size()));
    return found != prefixes.end();
}

Row parse_row(std::string_view line) {
    Row row;
    std::string_view text = trim(line);
    take_prefix(text, {"│", "┃"});
    if (text.ends_with("│")) {
        text = trim(text.substr(0, text.rfind("│")));
    }
    row.marked = take_prefix(text, {"❯ ", "› ", "● ", "→ "});
    row.column = text.empty() ? 0 : display_width(line.substr(0, text.data() - line.data()));
    if (const std::size_t dot = text.find(". "); dot < 3) {
        row.number = parse_integer(text.substr(0, dot)).value_or(0);
        text = row.number > 0 ? trim(text.substr(dot + 1)) : text;
    }
    // A description or a side bar follows a gap.
    row.text = text.substr(0, text.find(row.number > 0 ? "  " : "      "));
    return row;
}

/// The rows of the lowest menu, top first: numbered ones, or those in line with a marked one.
std::vector<std::size_t> find_menu(const std::vector<Row>& rows) {
    std::size_t last = rows.size();
    while (last > 0 && rows[last - 1].number == 0 && !rows[last - 1].marked) {
        --last;
    }
    std::vector<std::size_t> menu;
    if (last-- == 0) {
        return menu;
    }
    for (auto [at, wanted] = std::pair(last + 1, rows[last].number); at-- > 0 && wanted > 0;) {
        if (rows[at].number == wanted) {
            menu.insert(menu.begin(), at);
            --wanted;
        }
    }
    if (rows[last].number == 0) {
        std::size_t at = last;
        while (at > 0 && rows[at - 1].column == rows[last].column) {
            --at;
        }
        for (; at < rows.size() && rows[at].column == rows[last].column; ++at) {
            menu.push_back(at);
        }
    }
    return menu.size() > 1 ? menu : std::vector<std::size_t>{};
}

/// The nearest sentence above row `below` that asks, else the start of the nearest paragraph.
std::string find_heading(const std::vector<Row>& rows, std::size_t below) {
    std::string paragraph;
    bool past_paragraph = false;
    for (std::size_t at = below; at-- > 0 && below - at <= rows_above_choices;) {
        const std::string& text = rows[at].text;
        if (text.starts_with("─") || (text.empty() && at > 0 && rows[at - 1].text.empty() && !paragraph.empty())) {
            break;
        }
        const bool is_field = text.find(": ") < text.find(' ') || text.starts_with("$ ");
        if (const std::size_t mark = (text + " ").find("? "); mark != std::string::npos && mark > 0 && !is_field) {
            return text.substr(0, mark + 1);
        }
        past_paragraph = past_paragraph || (text.empty() && !paragraph.empty());
        paragraph = past_paragraph || text.empty() ? paragraph : text;
    }
    return paragraph;
}

std::string find_subject(const Rules& rules, const std::string& page) {
    Strings parts;
    for (const std::string& line : split(rules.subject.find(page), '\n')) {
        if (std::string text = parse_row(line).text; !text.empty()) {
            parts.push_back(std::move(text));
        }
    }
    return join(parts, ": ");
}

/// The one button whose background differs from the others'.
std::optional<std::size_t> highlighted(const Strings& buttons, std::string_view coloured) {
    Strings backgrounds;
    for (const std::string& label : buttons) {
        const std::size_t code = coloured.rfind("[48;", coloured.rfind(label));
        backgrounds.emplace_back(code == std::string::npos ? ""
                                                           : coloured.substr(code, coloured.find('m', code) - code));
    }
    const auto is_odd = [&](const std::string& background) { return std::ranges::count(backgrounds, background) == 1; };
    if (std::ranges::count_if(backgrounds, is_odd) != 1) {
        return std::nullopt;
    }
    return std::ranges::find_if(backgrounds, is_odd) - backgrounds.begin();
}

template <class Test>
std::optional<std::size_t> first_choice(const Question& question, Test test) {
    const auto found = std::ranges::find_if(question.choices, test);
    return found == question.choices.end() ? std::nullopt
                                           : std::optional<std::size_t>(found - question.choices.begin());
}

std::optional<std::size_t> named_choice(const Question& question, const std::string& word) {
    if (const auto number = parse_integer(word)) {
        const bool listed = *number >= 1 && std::cmp_less_equal(*number, question.choices.size());
        return listed ? std::optional<std::size_t>(*number - 1) : std::nullopt;
    }
    const bool yes = word == "y" || word == "yes";
    if (yes || word == "n" || word == "no") {
        const Pattern start(yes ? "^(yes|allow|trust)([ ,]|$)" : "^(no|reject|deny|don't)([ ,]|$)");
        return first_choice(question, [&](const std::string& label) { return start.matches(to_lower(label)); });
    }
    return first_choice(question, [&](const std::string& label) { return to_lower(label) == word; });
}

/// Moving to a marked choice can be checked before Enter, which pressing its digit cannot.
Reply select(const Question& question, std::size_t index) {
    if (!question.selected && question.layout == Question::Layout::numbered) {
        return {.keys = {std::to_string(index + 1)}};
    }
    const std::size_t from = question.selected.value_or(0);
    const bool sideways = question.layout == Question::Layout::buttons;
    return {.moves = index > from ? Strings(index - from, sideways ? "Right" : "Down")
                                  : Strings(from - index, sideways ? "Left" : "Up"),
            .target = question.selected ? std::optional(index) : std::nullopt,
            .keys = {"Enter"}};
}

} // namespace

Question read_question(const Rules& rules, const std::string& page, std::string_view coloured) {
    Question question;
    const std::string subject = find_subject(rules, page);
    if (const Strings& buttons = rules.adapter.buttons;
        !buttons.empty() && Pattern(join(buttons, " +")).matches(page)) {
        return {.text = one_line(subject, text_width),
                .choices = buttons,
                .selected = highlighted(buttons, coloured),
                .layout = Question::Layout::buttons};
    }
    std::vector<Row> rows;
    for (const std::string& line : split(page, '\n')) {
        rows.push_back(parse_row(line));
    }
    const std::vector<std::size_t> menu = find_menu(rows);
    for (const std::size_t at : menu) {
        question.selected = rows[at].marked ? std::optional(question.choices.size()) : question.selected;
        question.layout = rows[at].number > 0 ? Question::Layout::numbered : Question::Layout::list;
        question.choices.push_back(one_line(rows[at].text, text_width));
    }
    const std::string heading = find_heading(rows, menu.empty() ? rows.size() - 1 : menu.front());
    const bool adds_to_it = !subject.empty() && !subject.contains(heading);
    question.text = one_line(adds_to_it ? formatted("{} ({})", heading, subject) : heading, text_width);
    return question;
}

Reply plan_reply(const Rules& rules, const Question& question, const std::string& choice) {
    const std::string word = to_lower(trim(choice));
    if (word == "esc" || word == "escape") {
        return {.keys = {"Escape"}};
    }
    if (question.choices.empty()) {
        return word == "enter" ? Reply{.keys = {"Enter"}} : Reply{.words = choice};
    }
    const auto field = first_choice(question, [&](const std::string& label) { return rules.free_text.matches(label); });
    if (const auto index = named_choice(question, word); index && index != field) {
        return select(question, *index);
    }
    if (!field || parse_integer(word) || word == "y" || word == "n") {
        throw Error(formatted("the question does not take \"{}\": {}\n{}", one_line(choice, 60), question.text,
                              list_choices(question.choices)),
                    field ? formatted("Give a number other than {}, your own words, or esc.", *field + 1)
                          : "Give one of those numbers, or esc.",
                    Exit::usage);
    }
    Reply reply = select(question, *field);
    reply.keys = reply.target ? rules.adapter.free_text_keys : reply.keys;
    reply.words = choice;
    return reply;
}

std::string list_choices(const Strings& choices) {
    Strings lines;
    for (const std::string& label : choices) {
        lines.push_back(formatted("  {}. {}", lines.size() + 1, label));
    }
    return join(lines, "\n");
}

} // namespace roost::agents
