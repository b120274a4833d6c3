#include "roost/agents/screen.h"

#include "roost/util/unicode.h"

namespace roost::agents {
namespace {

struct Style {
    bool faint = false;
    bool reverse = false;

    /// `parameters` is what stands between `ESC [` and `m`.
    void apply(std::string_view parameters) {
        const Strings codes = parameters.empty() ? Strings{"0"} : split(parameters, ';');
        for (std::size_t i = 0; i < codes.size(); ++i) {
            const std::string& code = codes[i];
            if ((code == "38" || code == "48" || code == "58") && i + 1 < codes.size()) {
                i += codes[i + 1] == "5" ? 2 : 4;
            }
            faint = code == "2" || (faint && code != "0" && code != "22");
            reverse = code == "7" || (reverse && code != "0" && code != "27");
        }
    }
};

/// Marks that sentences end in too count only with a space after them.
bool ends_like_prompt(std::string_view text, bool spaced) {
    Strings endings{">", "$", "❯", "›", "»", "➜", "λ"};
    append(endings, spaced ? Strings{"#", "%", ":", "]", ")", "?", "✗"} : Strings{});
    return std::ranges::any_of(endings, [&](const std::string& ending) { return text.ends_with(ending); });
}

} // namespace

bool AnyOf::matches(const std::string& text) const {
    return std::ranges::any_of(m_patterns, [&](const Pattern& pattern) { return pattern.matches(text); });
}

std::string AnyOf::find(const std::string& text) const {
    for (const Pattern& pattern : m_patterns) {
        if (auto found = pattern.find(text)) {
            return *found;
        }
    }
    return {};
}

Rules::Rules(const config::Adapter& source)
    : adapter(source), input(source.screen.input), empty(source.screen.empty), loaded(source.screen.loaded),
      restarts(source.screen.restarts), working(source.screen.working), background(source.screen.background),
      waiting(source.screen.waiting), interrupted(source.screen.interrupted), error(source.screen.error),
      subject(source.screen.subject), free_text(source.screen.free_text) {}

std::string page_of(const Screen& screen) {
    std::string page;
    for (const std::string& row : split(replace_all(screen.text, "\u00a0", " "), '\n')) {
        page.append(row, 0, row.find_last_not_of(' ') + 1) += '\n';
    }
    page.resize(page.find_last_not_of('\n') + 1);
    return page.append("\ntitle: ").append(trim(screen.title));
}

Reading read_page(const Rules& rules, const std::string& page) {
    Reading reading{.input = rules.input.matches(page)};
    reading.question = !reading.input && rules.waiting.matches(page);
    reading.working = !reading.question && rules.working.matches(page);
    reading.background = !reading.question && rules.background.matches(page);
    return reading;
}

std::string without_faint(std::string_view coloured) {
    std::string text;
    Style style;
    std::size_t drawn_cursor = 0; // bytes at the end of `text`: a cursor drawn on a hint's first letter is not faint
    while (!coloured.empty()) {
        if (const std::size_t end = coloured.find('m'); coloured.starts_with("\x1b[") && end != std::string::npos) {
            style.apply(coloured.substr(2, end - 2));
            coloured.remove_prefix(end + 1);
            continue;
        }
        const std::string_view run = coloured.substr(0, coloured.find("\x1b[", 1));
        coloured.remove_prefix(run.size());
        if (!style.faint) {
            text += run;
            drawn_cursor = style.reverse && display_width(run) == 1 ? run.size() : 0;
            continue;
        }
        text.resize(text.size() - std::exchange(drawn_cursor, 0));
        // Some programs draw the box itself faint.
        const bool is_rule = trim(run).starts_with("─");
        text += is_rule ? std::string(run) : std::string(std::ranges::count(run, '\n'), '\n');
    }
    return printable(text);
}

bool holds_draft(const Rules& rules, const Screen& screen) {
    if (const std::string page = page_of(screen); rules.empty && rules.input.matches(page)) {
        return !rules.empty.matches(page);
    }
    const Strings rows = split(screen.text, '\n');
    if (screen.cursor_x == 0 || std::cmp_greater_equal(screen.cursor_y, rows.size())) {
        return false;
    }
    std::string_view row = rows[screen.cursor_y];
    while (std::cmp_greater(display_width(row), screen.cursor_x)) {
        row.remove_suffix(1);
    }
    row = row.substr(0, row.find_last_not_of(' ') + 1);
    return !row.empty() && !ends_like_prompt(row, std::cmp_less(display_width(row), screen.cursor_x));
}

} // namespace roost::agents
