#include "roost/cli/dispatch.h"

#include <algorithm>

#include <unistd.h>

#include "roost/cli/help.h"
#include "roost/cli/parse.h"
#include "roost/cli/route.h"
#include "roost/util/console.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"
#include "roost/util/version.h"

namespace roost::cli {
namespace {

/// What someone who typed `word` in place of a verb was probably after.
std::string advice_for(const std::string& word) {
    if (word.starts_with('-')) {
        return "Options go after the verb, as in `roost ls --json`. `roost --help` lists the verbs.";
    }
    if (word.contains(" ")) {
        return "To start an agent on it, put `new` before the task.";
    }
    // What git, tmux and docker call them.
    const std::map<std::string, std::string> usual_names{
        {"list", "ls"},     {"ps", "ls"},       {"start", "new"},     {"add", "new"},     {"create", "new"},
        {"rm", "stop"},     {"remove", "stop"}, {"delete", "stop"},   {"merge", "land"},  {"prune", "sweep"},
        {"clean", "clear"}, {"show", "status"}, {"switch", "attach"}, {"restore", "undo"}};
    Strings names;
    std::ranges::transform(public_verbs(), std::back_inserter(names),
                           [](const VerbRow& row) { return std::string(row.name); });
    const auto begun = [&](const std::string& name) { return name.starts_with(word); };
    const std::string meant = usual_names.contains(word)                 ? usual_names.at(word)
                              : std::ranges::count_if(names, begun) == 1 ? *std::ranges::find_if(names, begun)
                                                                         : word;
    const std::string suggestion = did_you_mean(meant, names);
    return suggestion.empty() ? "`roost --help` lists them." : suggestion;
}

Verb find_verb(const std::string& name) {
    if (const VerbRow* row = find_verb_row(name)) {
        return row->describe();
    }
    throw Error(formatted("\"{}\" is not a verb", one_line(name, 80)), advice_for(name), Exit::usage);
}

Exit run_verb(Strings words) {
    if (words.empty()) {
        words = {isatty(0) != 0 && isatty(1) != 0 ? "dashboard" : "ls"};
    }
    const std::string name = words.front();
    words.erase(words.begin());
    if (name == "--version" || name == "-V" || name == "version") {
        print_line(formatted("roost {}", version()));
    } else if (name == "--help" || name == "-h" || name == "help") {
        print(words.empty() ? main_help() : verb_help(words[0], find_verb(words[0])));
    } else {
        const Verb verb = find_verb(name);
        if (const auto arguments = parse_arguments(name, verb, std::move(words))) {
            return verb.run(*arguments);
        }
        print(verb_help(name, verb));
    }
    return Exit::done;
}

int report(const Error& error) {
    terminal_console().progress("");
    std::fflush(stdout);
    const std::string hint = error.hint().empty() ? "" : "\n" + error.hint();
    std::fputs((paint("roost:", Colour::red, 2) + " " + printable(error.what() + hint) + "\n").c_str(), stderr);
    return static_cast<int>(error.code());
}

} // namespace

int dispatch(Strings words) {
    try {
        if (const auto code = route_to_host(words)) {
            return *code;
        }
        const Exit exit = run_verb(std::move(words));
        terminal_console().progress("");
        if (std::fflush(stdout) != 0 && errno != EPIPE) {
            throw_errno("cannot write the output");
        }
        return static_cast<int>(exit);
    } catch (const Error& error) {
        return report(error);
    } catch (const std::exception& error) {
        return report(Error(error.what()));
    }
}

} // namespace roost::cli
