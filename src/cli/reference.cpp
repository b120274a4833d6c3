#include "roost/cli/reference.h"

#include "roost/cli/help.h"
#include "roost/config/adapter.h"
#include "roost/util/format.h"
#include "roost/util/version.h"

namespace roost::cli {
namespace {

/// A name and what it means. Both may hold `code`.
using Terms = std::vector<std::pair<std::string, std::string>>;

/// What differs between Markdown and roff.
struct Markup {
    std::string (*heading)(int level, std::string_view title);
    std::string (*paragraph)(std::string_view text);
    std::string (*code)(std::string_view lines);
    std::string (*terms)(std::string_view title, const Terms& rows);
};

/// Passes what stands outside and inside backticks through one function each.
std::string convert_spans(std::string_view text, std::string (*outside)(std::string_view),
                          std::string (*inside)(std::string_view)) {
    std::string converted;
    bool in_code = true;
    for (const std::string& span : split(text, '`')) {
        in_code = !in_code;
        converted += in_code ? inside(span) : outside(span);
    }
    return converted;
}

std::string markdown_text(std::string_view text) {
    return convert_spans(
        text, [](std::string_view span) { return replace_all(replace_all(span, "<", "\\<"), "*", "\\*"); },
        [](std::string_view span) { return formatted("`{}`", span); });
}

std::string markdown_terms(std::string_view title, const Terms& rows) {
    const auto cell = [](const std::string& text) { return replace_all(markdown_text(text), "|", "\\|"); };
    std::string table = formatted("\n| {} | Meaning |\n|---|---|\n", title);
    for (const auto& [name, meaning] : rows) {
        table += formatted("| {} | {} |\n", cell(name), cell(meaning));
    }
    return table;
}

constexpr Markup markdown{
    [](int level, std::string_view title) { return formatted("\n{} {}\n", std::string(level + 1, '#'), title); },
    [](std::string_view text) { return "\n" + markdown_text(text) + "\n"; },
    [](std::string_view lines) { return formatted("\n```sh\n{}\n```\n", trim(lines)); }, markdown_terms};

/// Plain quotes and dashes, so that examples can be pasted; `\&` keeps a line from being read as a request.
std::string roff_literal(std::string_view text) {
    std::string escaped(text);
    for (const auto& [from, to] :
         Terms{{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"~", "\\(ti"}, {"\n", "\n\\&"}}) {
        escaped = replace_all(escaped, from, to);
    }
    return escaped;
}

std::string roff_text(std::string_view text) {
    const auto bold = [](std::string_view span) { return "\\fB" + roff_literal(span) + "\\fR"; };
    return "\\&" + convert_spans(text, roff_literal, bold) + "\n";
}

std::string roff_terms(std::string_view /*title*/, const Terms& rows) {
    std::string list;
    for (const auto& [name, meaning] : rows) {
        list += ".TP\n" + roff_text(name) + roff_text(meaning);
    }
    return list;
}

constexpr Markup roff{
    [](int level, std::string_view title) {
        std::string shown(title);
        std::ranges::transform(shown, shown.begin(),
                               [&](char letter) { return level == 1 ? std::toupper(letter) : letter; });
        return formatted("{} {}\n", level == 1 ? ".SH" : ".SS", shown);
    },
    [](std::string_view text) { return ".PP\n" + roff_text(text); },
    [](std::string_view lines) { return ".PP\n.RS 4\n.EX\n\\&" + roff_literal(trim(lines)) + "\n.EE\n.RE\n"; },
    roff_terms};

std::string sentence(std::string_view text, const Strings& choices = {}) {
    return formatted("{}{}{}", text, text.ends_with('.') ? "" : ".",
                     choices.empty() ? "" : " Values: `" + join(choices, "`, `") + "`.");
}

std::string verb_section(const Markup& markup, const VerbRow& row) {
    const Verb verb = row.describe();
    Terms parameters;
    for (const Parameter& parameter : verb.parameters) {
        parameters.emplace_back(formatted("`{}`", parameter.spelling), sentence(parameter.help, parameter.choices));
    }
    return markup.heading(2, row.name) + markup.paragraph("`" + usage_line(row.name, verb) + "`") +
           markup.paragraph(trim(formatted("{} {}", sentence(verb.summary), verb.details))) +
           (parameters.empty() ? "" : markup.terms("Argument", parameters)) + markup.code(verb.example);
}

std::string commands(const Markup& markup) {
    std::string text =
        markup.paragraph(
            "With no verb, roost opens the dashboard; down a pipe it lists the agents. `--host NAME` before "
            "a verb runs it on that host. `ID` is an agent's id or a unique prefix of one, and inside an "
            "agent's pane it defaults to that agent. Answers go to stdout and narration to stderr.") +
        markup.terms("Exit code", {{"`0`", "Done."},
                                   {"`1`", "Failed."},
                                   {"`2`", "Blocked by a question, a limit or a confirmation that is needed."},
                                   {"`3`", "Timed out."},
                                   {"`64`", "Bad usage."}});
    std::optional<Topic> topic;
    for (const VerbRow& row : public_verbs()) {
        text += std::exchange(topic, row.topic) != row.topic ? markup.heading(1, title_of(row.topic)) : "";
        text += verb_section(markup, row);
    }
    return text;
}

template <class Target>
Terms key_terms(const std::vector<config::Key<Target>>& keys) {
    const Target defaults{};
    Terms terms;
    for (const config::Key<Target>& key : keys) {
        const std::string value = config::show_key(key, defaults);
        const bool telling = !value.empty() && value != "\"\"" && value != "[]";
        terms.emplace_back(formatted("`{}`", key.name), sentence(key.help, key.choices) +
                                                            (telling ? " Default: `" + value + "`." : "") +
                                                            (key.user_only ? " A project cannot set it." : ""));
    }
    return terms;
}

std::string configuration(const Markup& markup, int level) {
    return markup.paragraph("No config is needed. roost reads `~/.config/roost/config.toml` (below `$XDG_CONFIG_HOME` "
                            "if that is set), then a project's `.roost/config.toml` on top of it, once `roost allow` "
                            "has recorded that exact content.") +
           markup.heading(level, "Settings") + markup.terms("Key", key_terms(config::setting_keys())) +
           markup.heading(level, "Agents") +
           markup.paragraph("An `[agents.NAME]` table describes an agent program, or changes a built-in one: `" +
                            join(config::builtin_adapters(), "`, `") + "`.") +
           markup.terms("Key", key_terms(config::adapter_keys())) +
           markup.paragraph("`[agents.NAME.screen]` holds lists of POSIX extended regular expressions, which are "
                            "matched against its pane.") +
           markup.terms("Key", key_terms(config::screen_keys())) + markup.heading(level, "Hosts") +
           markup.paragraph("A `[hosts.NAME]` table describes a machine that is reached by ssh.") +
           markup.terms("Key", key_terms(config::host_keys()));
}

constexpr std::string_view generated = "<!-- Written by scripts/docs from the tables in src/. Edit those. -->\n";

} // namespace

std::string commands_page() {
    return formatted("{}# Commands\n{}", generated, commands(markdown));
}

std::string config_page() {
    return formatted("{}# Configuration\n{}", generated, configuration(markdown, 1));
}

std::string man_page() {
    return formatted(".TH ROOST 1 \"\" \"roost {}\" \"User Commands\"\n.nh\n.ad l\n", version()) +
           roff.heading(1, "Name") +
           "roost \\- run coding agents side by side in tmux, each in its own git worktree\n" +
           roff.heading(1, "Synopsis") + roff.paragraph("`roost` [`--host` NAME] [VERB] [ARGUMENTS]") +
           roff.heading(1, "Description") + commands(roff) + roff.heading(1, "Configuration") + configuration(roff, 2) +
           roff.heading(1, "Files") +
           roff.terms("", {{"`~/.config/roost/`", "Settings and hooks."},
                           {"`~/.local/state/roost/agents/`", "One record for each agent."},
                           {"`~/.local/share/roost/`", "Trees, spare checkouts and the trash."}}) +
           roff.heading(1, "See also") + roff.paragraph("`tmux`(1), `git-worktree`(1)");
}

} // namespace roost::cli
