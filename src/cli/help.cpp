#include "roost/cli/help.h"

#include <algorithm>
#include <array>
#include <utility>

#include "roost/cli/parse.h"
#include "roost/util/console.h"
#include "roost/util/format.h"

namespace roost::cli {
namespace {

/// `text` in lines that start at column `indent`; the first continues the caller's line.
std::string wrap(std::string_view text, std::size_t indent) {
    const std::size_t width = std::clamp<std::size_t>(terminal_width().value_or(100), indent + 20, 100);
    std::string wrapped;
    std::size_t column = indent;
    for (const std::string& word : split(text, ' ')) {
        if (column > indent) {
            const bool fits = column + 1 + word.size() <= width;
            wrapped += fits ? " " : "\n" + std::string(indent, ' ');
            column = fits ? column + 1 : indent;
        }
        wrapped += word;
        column += word.size();
    }
    return wrapped + "\n";
}

} // namespace

std::vector<VerbRow> public_verbs() {
    std::vector<VerbRow> verbs = RegisteredVerb::rows();
    std::erase_if(verbs, [](const VerbRow& row) { return row.topic == Topic::internal; });
    std::ranges::sort(verbs, {}, [](const VerbRow& row) { return std::pair(row.topic, row.name); });
    return verbs;
}

std::string_view title_of(Topic topic) {
    constexpr std::array titles{"Start", "Watch", "Steer", "Review", "Finish", "Set up", "Internal"};
    return titles.at(static_cast<std::size_t>(topic));
}

std::string usage_line(std::string_view name, const Verb& verb) {
    std::string positionals;
    std::string options;
    std::string rest;
    for (const Parameter& parameter : verb.parameters) {
        const Shape shape = shape_of(parameter);
        if (shape.positional) {
            positionals += formatted(" {}", parameter.spelling);
        } else if (shape.name == "--") {
            rest = formatted(" [{}]", parameter.spelling);
        } else {
            options = " [OPTIONS]";
        }
    }
    return formatted("roost {}{}{}{}", name, positionals, options, rest);
}

std::string main_help() {
    std::string help = "roost runs coding agents side by side in tmux, each in its own git worktree.\n\n"
                       "Usage: roost [--host NAME] [VERB] ...\n"
                       "With no verb it opens the dashboard. `roost VERB --help` has options and an example.\n"
                       "New here? Run `roost doctor`, then `roost new 'your task'` in a repository.\n";
    std::optional<Topic> topic;
    for (const VerbRow& row : public_verbs()) {
        if (std::exchange(topic, row.topic) != row.topic) {
            help += formatted("\n{}\n", paint(title_of(row.topic), Colour::bold));
        }
        help += formatted("  {:<12} {}", row.name, wrap(row.describe().summary, 15));
    }
    return help;
}

std::string verb_help(std::string_view name, const Verb& verb) {
    std::string help =
        formatted("{}\n{} {}\n", wrap(verb.summary, 0), paint("Usage:", Colour::bold), usage_line(name, verb));
    if (!verb.details.empty()) {
        help += "\n" + wrap(verb.details, 0);
    }
    std::size_t width = 0;
    for (const Parameter& parameter : verb.parameters) {
        width = std::max(width, parameter.spelling.size());
    }
    help += verb.parameters.empty() ? "" : "\n";
    for (const Parameter& parameter : verb.parameters) {
        const std::string choices = parameter.choices.empty() ? "" : " (" + join(parameter.choices, ", ") + ")";
        help += formatted("  {:<{}}  {}", parameter.spelling, width,
                          wrap(std::string(parameter.help) + choices, width + 4));
    }
    help += "\n" + paint("Example:", Colour::bold) + "\n";
    for (const std::string& line : split(verb.example, '\n')) {
        help += "  " + line + "\n";
    }
    return help;
}

} // namespace roost::cli
