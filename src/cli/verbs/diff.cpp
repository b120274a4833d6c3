#include "roost/fleet/diff.h"

#include <unistd.h>

#include "roost/cli/patch_view.h"
#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/util/format.h"
#include "roost/util/json.h"

namespace roost::cli::diff_verb {

Json stat_to_json(const git::Changes& changes) {
    Json rows = Json::array();
    for (const git::Change& change : changes) {
        rows.push_back({{"path", change.path()},
                        {"old_path", change.renamed() ? Json(change.before.path) : Json()},
                        {"change", change.kind()},
                        {"binary", change.binary},
                        {"added", change.added},
                        {"removed", change.removed}});
    }
    return rows;
}

void print_stat(const git::Changes& changes) {
    std::vector<std::vector<Cell>> rows;
    for (const git::Change& change : changes) {
        rows.push_back({{std::string(change.kind()), Colour::dim},
                        {change.binary ? "binary" : formatted("+{}", change.added), Colour::green},
                        {change.binary ? "" : formatted("-{}", change.removed), Colour::red},
                        {change.renamed() ? change.before.path + " -> " + change.after.path : change.path()}});
    }
    const git::LineCounts lines = git::total_lines(changes);
    print(format_table(rows));
    print_line(formatted("{} changed, +{} -{}", count_of(changes.size(), "file"), lines.added, lines.removed));
}

void show(const std::string& id, const std::string& patch) {
    const store::Record record = store::load_record(id);
    show_patch(patch, fleet::settings_for(record.project, terminal_console()).diff,
               record.tree && path_taken(record.tree->path) ? record.tree->path : "");
}

Exit run(const Arguments& arguments) {
    arguments.at_most_one_of({"--from", "--turn"});
    const fleet::DiffRequest request{
        .id = fleet::resolve_id(arguments.value("ID")),
        .from = arguments.value("--from"),
        .turn = arguments.has("--turn") ? std::optional(arguments.count("--turn")) : std::nullopt,
        .on_skipped = [](const std::string& path) {
            terminal_console().warn(path + (path.ends_with('/') ? " is left out: it is a repository of its own"
                                                                : " is left out: it was too large or unreadable"));
        }};
    const auto nothing = [&] { terminal_console().note(request.id + " has no changes to show."); };
    if (arguments.has("--json")) {
        print_json(stat_to_json(fleet::diff_stat(request)));
    } else if (arguments.has("--stat")) {
        const git::Changes changes = fleet::diff_stat(request);
        changes.empty() ? nothing() : print_stat(changes);
    } else if (isatty(1) != 0) {
        const std::string patch = fleet::diff_patch(request, false);
        patch.empty() ? nothing() : show(request.id, patch);
    } else {
        print(fleet::diff_patch(request, true));
    }
    return Exit::done;
}

Verb describe() {
    return {.summary = "Show all that an agent changed",
            .details = "Committed or not, with new files, since it started; after a rebase, since it parted from the "
                       "main branch. Down a pipe this is a patch for `git apply`. At a terminal it goes to the viewer "
                       "in the `diff` key, or else to the pager.",
            .parameters = {{"[ID]", id_help},
                           {"--stat", "Only the files, with their line counts"},
                           {"--from REF", "Compare with this commit instead"},
                           {"--turn N", "Only what led to this checkpoint"},
                           {"--json", "Print what --stat shows as JSON"}},
            .example = "roost diff fix-login --stat\nroost diff fix-login --turn 2\nroost diff fix-login | git apply",
            .run = run};
}

const RegisteredVerb registered({"diff", Topic::review, describe});

} // namespace roost::cli::diff_verb
