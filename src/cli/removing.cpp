#include "roost/cli/removing.h"

#include <algorithm>
#include <unistd.h>

#include "roost/fleet/lookup.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/workspace/tree_check.h"

namespace roost::cli {
namespace {

using fleet::Fate;
using fleet::Removal;
using Rows = std::vector<Removal>;

Json fate_json(Fate fate) {
    return fate == Fate::none ? Json() : Json(fate == Fate::removed ? "removed" : "kept");
}

Json rows_json(const Rows& rows) {
    Json list = Json::array();
    for (const Removal& row : rows) {
        list.push_back({{"id", row.id},
                        {"reason", row.reason},
                        {"worktree", fate_json(row.worktree)},
                        {"branch", fate_json(row.branch)},
                        {"record", fate_json(row.record)},
                        {"kept", row.kept},
                        {"trashed", row.trashed}});
    }
    return list;
}

std::string rows_table(const Rows& rows, bool done) {
    const auto cell = [&](Fate fate) {
        return fate == Fate::none      ? Cell{"-", Colour::dim}
               : fate == Fate::removed ? Cell{done ? "removed" : "remove", Colour::green}
                                       : Cell{done ? "kept" : "keep", Colour::yellow};
    };
    std::vector<std::vector<Cell>> table(1);
    for (const char* title : {"ID", "TREE", "BRANCH", "RECORD", "REASON"}) {
        table[0].push_back({title, Colour::dim});
    }
    for (const Removal& row : rows) {
        table.push_back({{row.id, Colour::bold}, cell(row.worktree), cell(row.branch), cell(row.record), {row.reason}});
    }
    return format_table(table);
}

/// The lines below the table.
Strings remarks(const Rows& rows, bool done) {
    Strings lines;
    for (const Removal& row : rows) {
        for (const std::string& line : row.kept) {
            lines.push_back(done ? line : "keeping" + line.substr(line.find(' ')));
        }
        if (!row.trashed.empty()) {
            lines.push_back(formatted("{}: {} {} to the trash", row.id,
                                      workspace::name_files(row.trashed, "ignored file", 20),
                                      done ? "went" : "would go"));
        }
    }
    return lines;
}

void print_rows(const Rows& rows, bool done, bool json) {
    if (json) {
        print_json(rows_json(rows));
    } else if (!rows.empty()) {
        print(rows_table(rows, done));
        std::ranges::for_each(remarks(rows, done), print_line);
    }
}

std::size_t count_removed(const Rows& rows) {
    return std::ranges::count_if(rows, &Removal::removes_anything);
}

Exit print_undo_hint(const Rows& rows) {
    std::fflush(stdout);
    if (const std::size_t count = count_removed(rows); count > 0) {
        terminal_console().note(formatted("`roost undo` brings {} back.", count == 1 ? "it" : "them"));
    }
    return std::ranges::any_of(rows, &Removal::failed) ? Exit::failed : Exit::done;
}

/// After a plan was shown and agreed to, only what turned out otherwise is news.
Exit print_differences(const Rows& planned, const Rows& rows) {
    const Strings known = remarks(planned, true);
    for (const std::string& line : remarks(rows, true)) {
        if (!std::ranges::contains(known, line)) {
            print_line(line);
        }
    }
    print_line("Removed " + count_of(count_removed(rows), "agent") + ".");
    return print_undo_hint(rows);
}

Exit ask_and_remove(const fleet::RemovalPlan& plan, std::string_view verb, bool json) {
    Console& console = terminal_console();
    if (!json) {
        print_plan(plan.rows, false);
    } else if (can_ask()) {
        console.note(rows_table(plan.rows, false) + join(remarks(plan.rows, false), "\n"));
    }
    const auto agreed = console.confirm(formatted("Remove {}?", count_of(count_removed(plan.rows), "agent")), false);
    if (agreed == true) {
        const Rows rows = fleet::carry_out(plan, console);
        return json ? print_outcome(rows, true) : print_differences(plan.rows, rows);
    }
    print_plan(agreed || !json ? Rows{} : plan.rows, json);
    if (!agreed) {
        refuse_unasked(verb);
    }
    console.note("Nothing was removed.");
    return Exit::done;
}

} // namespace

std::vector<Parameter> removal_parameters() {
    return {{"[ID...]", "Look only at these agents"},
            {"--force", "Do not ask. No safety check is skipped"},
            {"--dry-run", "Show the plan and change nothing"},
            {"--no-fetch", "Do not fetch from origin first"},
            {"--json", json_help}};
}

Exit plan_and_remove(fleet::RemovalRequest::Kind kind, const Arguments& arguments) {
    const std::string_view verb = kind == fleet::RemovalRequest::Kind::sweep ? "sweep" : "clear";
    const bool json = arguments.has("--json");
    fleet::RemovalRequest request{.kind = kind,
                                  .ids = arguments.values("ID"),
                                  .fetch = !arguments.has("--no-fetch"),
                                  .shown = arguments.has("--dry-run") || !arguments.has("--force")};
    std::ranges::transform(request.ids, request.ids.begin(), fleet::resolve_id);
    const fleet::RemovalPlan plan = fleet::plan_removal(request, terminal_console());
    if (plan.rows.empty()) {
        terminal_console().note(formatted("Nothing to {}.", verb));
    }
    if (arguments.has("--dry-run")) {
        print_plan(plan.rows, json);
        return Exit::done;
    }
    if (request.shown && count_removed(plan.rows) > 0) {
        return ask_and_remove(plan, verb, json);
    }
    return print_outcome(fleet::carry_out(plan, terminal_console()), json);
}

void print_plan(const Rows& rows, bool json) {
    print_rows(rows, false, json);
}

Exit print_outcome(const Rows& rows, bool json) {
    print_rows(rows, true, json);
    return print_undo_hint(rows);
}

bool can_ask() {
    return isatty(0) != 0 && isatty(2) != 0;
}

void refuse_unasked(std::string_view verb) {
    throw Error("nothing was changed: there is no terminal to ask at",
                formatted("Run `roost {} --force` to go ahead.", verb), Exit::blocked);
}

} // namespace roost::cli
