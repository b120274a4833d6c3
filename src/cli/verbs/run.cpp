#include "roost/cli/verb.h"
#include "roost/fleet/batch.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/paths.h"
#include "roost/util/unicode.h"

namespace roost::cli::run_verb {

constexpr std::int64_t default_jobs = 8;

Strings tasks_of(const Arguments& arguments) {
    Strings tasks = arguments.values("TASK");
    if (arguments.has("--file")) {
        for (const std::string& line : split(replace_all(arguments.text_or_file("TASK"), "\r", "\n"), '\n')) {
            if (!trim(line).empty()) {
                tasks.emplace_back(trim(line));
            }
        }
    }
    if (tasks.empty() || std::ranges::any_of(tasks, [](const std::string& task) { return trim(task).empty(); })) {
        throw Error(tasks.empty() ? "run needs at least one task" : "run was given an empty task",
                    "Give each task as one argument, or one a line with --file.", Exit::usage);
    }
    return tasks;
}

std::string_view name_of(Exit exit) {
    const std::map<Exit, std::string_view> names{
        {Exit::done, "done"}, {Exit::blocked, "blocked"}, {Exit::timed_out, "timed_out"}};
    return names.contains(exit) ? names.at(exit) : "failed";
}

void print_outcome(const fleet::TaskOutcome& outcome) {
    const std::string title = outcome.id.empty() ? one_line(outcome.task, 60) : outcome.id;
    const std::string verdict = replace_all(name_of(outcome.exit), "_", " ") + (outcome.kept ? ", kept" : "");
    print(paint(title, Colour::bold) + "  " + paint(verdict, outcome.exit == Exit::done ? Colour::green : Colour::red) +
          "\n");
    for (const std::string& text : {outcome.answer, outcome.problem}) {
        print(trim(text).empty() ? "" : printable(trim(text)) + "\n");
    }
    if (!outcome.patch.empty()) {
        const git::LineCounts lines = git::total_lines(outcome.changes);
        print_line(formatted("{} changed, +{} -{}: {}", count_of(outcome.changes.size(), "file"), lines.added,
                             lines.removed, show_path(outcome.patch)));
    }
    print("\n");
    std::fflush(stdout);
}

Json to_json(const fleet::TaskOutcome& outcome) {
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    const git::LineCounts lines = git::total_lines(outcome.changes);
    return {{"id", or_null(outcome.id)},
            {"task", outcome.task},
            {"outcome", name_of(outcome.exit)},
            {"answer", or_null(outcome.answer)},
            {"problem", or_null(outcome.problem)},
            {"kept", outcome.kept},
            {"patch", or_null(outcome.patch)},
            {"commit", or_null(outcome.commit)},
            {"files", outcome.changes.size()},
            {"added", lines.added},
            {"removed", lines.removed}};
}

Exit run(const Arguments& arguments) {
    const fleet::Batch batch{.tasks = tasks_of(arguments),
                             .agent = arguments.value("--agent"),
                             .model = arguments.value("--model"),
                             .args = arguments.values("--"),
                             .jobs = static_cast<std::size_t>(arguments.count("--jobs", default_jobs)),
                             .timeout = arguments.duration("--timeout"),
                             .out = expand_home(arguments.value("--out"))};
    if (batch.jobs == 0) {
        throw Error("--jobs must be at least 1", "", Exit::usage);
    }
    const bool json = arguments.has("--json");
    Json rows = Json::array();
    Exit worst = Exit::done;
    for (const fleet::TaskOutcome& outcome :
         fleet::run_batch(batch, terminal_console(), json ? [](const fleet::TaskOutcome&) {} : print_outcome)) {
        rows.push_back(to_json(outcome));
        worst = worst == Exit::done || (outcome.exit != Exit::done && outcome.exit < worst) ? outcome.exit : worst;
    }
    if (json) {
        print_json(rows);
    }
    return worst;
}

Verb describe() {
    return {.summary = "Run tasks in parallel, each in a temporary tree, and get a patch for each",
            .details =
                "Needs a clean checkout. Each agent starts from HEAD, with any ignored `node_modules` linked in. "
                "Once its patch is shown to apply, its tree and branch are removed; `roost undo ID` brings them "
                "back. An agent that fails, asks or runs out of time is kept, and the exit code is 1, 2 or 3.",
            .parameters = {{"[TASK...]", "One argument for each agent"},
                           {"--file FILE", "Read the tasks from a file, one a line; - is stdin"},
                           {"--agent NAME", "The agent program"},
                           {"--model NAME", "The model it is to use"},
                           {"--jobs N", "How many run at once. Default: 8"},
                           {"--timeout TIME", "How long to wait for each, such as 90 or 10m"},
                           {"--out DIR", "Where the patches go. Default: a new folder in roost's data folder"},
                           {"--json", json_help},
                           {"-- AGENT_ARGS", "Passed to each agent program"}},
            .example = "roost run 'Add tests for the parser' 'Fix the typos in docs/' --out patches\n"
                       "roost run --file tasks.txt --jobs 4 --timeout 20m",
            .run = run};
}

const RegisteredVerb registered({"run", Topic::start, describe});

} // namespace roost::cli::run_verb
