#include "roost/cli/parse.h"

#include "roost/cli/help.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace roost::cli {
namespace {

/// A word with a space or a line break is the user's text, even if it starts with a dash.
bool looks_like_option(const std::string& word) {
    return word.size() > 1 && word[0] == '-' && !(word[1] >= '0' && word[1] <= '9') &&
           word.substr(0, word.find('=')).find_first_of(" \t\n") == std::string::npos;
}

} // namespace

Shape shape_of(const Parameter& parameter) {
    const std::string_view spelling = parameter.spelling;
    if (spelling.starts_with("--")) {
        return {.name = std::string(spelling.substr(0, spelling.find(' '))), .takes_value = spelling.contains(" ")};
    }
    const bool optional = spelling.starts_with('[');
    const std::string_view bare = spelling.substr(optional ? 1 : 0);
    return {.name = std::string(bare.substr(0, bare.find_first_of(".]["))),
            .positional = true,
            .takes_value = true,
            .optional = optional,
            .repeated = spelling.contains("...")};
}

std::optional<Arguments> parse_arguments(std::string_view name, const Verb& verb, Strings words) {
    const auto refuse = [&](const std::string& problem, const std::string& hint = "") {
        return Error(problem,
                     hint.empty() ? formatted("Usage: {}\nSee `roost {} --help`.", usage_line(name, verb), name) : hint,
                     Exit::usage);
    };
    CLI::App app;
    app.set_help_flag("-h,--help");
    std::map<std::string, Shape> options;
    std::vector<Shape> positionals;
    for (const Parameter& parameter : verb.parameters) {
        const Shape shape = shape_of(parameter);
        if (shape.positional) {
            positionals.push_back(shape);
            continue;
        }
        options[shape.name] = shape;
        if (shape.name != "--") {
            (shape.takes_value ? app.add_option(shape.name) : app.add_flag(shape.name)->disable_flag_override())
                ->take_last();
        }
    }

    // CLI11 sees only the options: it would read `[a,b]` as a list and `-fix it` as flags.
    std::map<std::string, Strings, std::less<>> given;
    Strings option_words;
    Strings texts;
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (*word == "--") {
            append(options.contains("--") ? given["--"] : texts, Strings(word + 1, words.end()));
            break;
        }
        const std::string option = word->substr(0, word->find('='));
        if (!looks_like_option(*word)) {
            texts.push_back(*word);
        } else if (!options.contains(option) && option != "-h" && option != "--help") {
            Strings known;
            std::ranges::transform(options, std::back_inserter(known), [](const auto& row) { return row.first; });
            throw refuse(formatted("{} has no option {}", name, option), did_you_mean(option, known));
        } else {
            option_words.push_back(*word);
            if (options.contains(*word) && options[*word].takes_value && word + 1 != words.end()) {
                option_words.push_back(*++word);
            }
        }
    }
    try {
        app.parse(Strings(option_words.rbegin(), option_words.rend()));
    } catch (const CLI::CallForHelp&) {
        return std::nullopt;
    } catch (const CLI::ArgumentMismatch& error) {
        const std::string option = split(error.what(), ':').at(0);
        throw refuse(options.contains(option) ? option + " needs a value" : error.what());
    } catch (const CLI::ParseError& error) {
        throw refuse(error.what());
    }
    for (const CLI::Option* option : app.parse_order()) {
        given[option->get_name()] = option->results();
    }

    auto text = texts.begin();
    for (auto shape = positionals.begin(); shape != positionals.end(); ++shape) {
        // An optional argument yields to the required ones after it.
        const auto reserved =
            std::count_if(shape + 1, positionals.end(), [](const Shape& later) { return !later.optional; });
        const auto spare = texts.end() - text - (shape->optional ? reserved : 0);
        if (spare <= 0 && !shape->optional) {
            throw refuse(formatted("{} needs {}", name, shape->name));
        }
        if (spare > 0) {
            const auto taken = shape->repeated ? spare : 1;
            given[shape->name].assign(text, text + taken);
            text += taken;
        }
    }
    if (text != texts.end()) {
        const bool takes_prose =
            (!positionals.empty() && std::ranges::contains(Strings{"TASK", "TEXT"}, positionals.back().name)) ||
            options.contains("--text");
        throw refuse(formatted("{} did not expect \"{}\"{}", name, one_line(*text, 80),
                               takes_prose ? "; put quotes around text that has spaces" : ""));
    }
    const Arguments arguments(std::move(given));
    for (const Parameter& parameter : verb.parameters) {
        const std::string key = shape_of(parameter).name;
        for (const std::string& value : parameter.choices.empty() ? Strings{} : arguments.values(key)) {
            if (!std::ranges::contains(parameter.choices, value)) {
                throw refuse(formatted("{} cannot be \"{}\": it takes {}", key, value, join(parameter.choices, ", ")),
                             did_you_mean(value, parameter.choices));
            }
        }
    }
    return arguments;
}

} // namespace roost::cli
