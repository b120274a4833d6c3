#include "roost/fleet/trash.h"

#include "roost/cli/removing.h"
#include "roost/util/json.h"
#include "roost/util/paths.h"

namespace roost::cli::trash_verb {

using Items = std::vector<fleet::TrashItem>;

Strings holdings(const workspace::TrashEntry& entry) {
    const bool files = path_taken(entry.trashed_tree());
    const bool whole = entry.takes_tree && !entry.expired();
    Strings parts;
    for (const auto& [held, part] : {std::pair{files, whole ? "tree" : "files"},
                                     {!entry.tip.empty(), "branch"},
                                     {entry.tip.empty() && !entry.saved.empty() && !(files && whole), "commits"},
                                     {path_taken(entry.trashed_record()), "record"}}) {
        append(parts, held ? Strings{part} : Strings{});
    }
    return parts;
}

Json item_json(const fleet::TrashItem& item) {
    const workspace::TrashEntry& entry = item.entry;
    const auto or_null = [](bool applies, const std::string& text) { return applies ? Json(text) : Json(); };
    return {{"id", entry.record.id},
            {"entry", entry.name},
            {"reason", entry.reason},
            {"project", or_null(!entry.record.project.empty(), entry.record.project)},
            {"removed", format_time(entry.time)},
            {"expires", or_null(item.expires != 0, format_time(item.expires))},
            {"size", item.size},
            {"holds", holdings(entry)},
            {"branch", or_null(!entry.tip.empty(), entry.record.tree ? entry.record.tree->branch : "")},
            {"tip", or_null(!entry.tip.empty(), entry.tip)},
            {"refs", or_null(!entry.saved.empty(), entry.saved_prefix())},
            {"files", or_null(path_taken(entry.trashed_tree()), entry.trashed_tree())},
            {"ignored", entry.ignored}};
}

std::vector<Cell> item_row(const fleet::TrashItem& item) {
    const workspace::TrashEntry& entry = item.entry;
    const std::string expiry = entry.expired()     ? "expired"
                               : item.expires == 0 ? "never"
                                                   : "in " + format_age(std::max<Time>(item.expires - now(), 0));
    // `undo` cannot bring these back, so say where they are.
    const bool by_hand = (entry.loose_files || entry.expired()) && path_taken(entry.trashed_tree());
    return {{entry.record.id, Colour::bold},
            {format_age(now() - entry.time) + " ago"},
            {format_size(item.size)},
            {expiry},
            {join(holdings(entry), ", ") + (by_hand ? " in " + show_path(entry.trashed_tree()) : "")},
            {entry.reason}};
}

void print_items(const Items& items, bool json) {
    Json list = Json::array();
    std::vector<std::vector<Cell>> table(1);
    for (const char* title : {"ID", "REMOVED", "SIZE", "EXPIRES", "HOLDS", "REASON"}) {
        table[0].push_back({title, Colour::dim});
    }
    for (const fleet::TrashItem& item : items) {
        json ? list.push_back(item_json(item)) : table.push_back(item_row(item));
    }
    if (json) {
        print_json(list);
    } else if (items.empty()) {
        terminal_console().note("The trash is empty.");
    } else {
        print(format_table(table));
    }
}

Exit run(const Arguments& arguments) {
    Console& console = terminal_console();
    const Items items = fleet::trash_items(arguments.values("ID"), console);
    print_items(items, arguments.has("--json"));
    if (!arguments.has("--purge") || items.empty()) {
        return Exit::done;
    }
    const auto agreed =
        arguments.has("--force") ? true : console.confirm("Delete these for good, with their saved commits?", false);
    if (!agreed) {
        refuse_unasked(trim("trash --purge " + join(arguments.values("ID"), " ")));
    }
    if (*agreed) {
        fleet::purge(items, console);
    }
    std::fflush(stdout);
    console.note(*agreed ? "Purged." : "Nothing was deleted.");
    return Exit::done;
}

Verb describe() {
    return {.summary = "List what `undo` can bring back",
            .details = "Files stay for `retention_days`. Saved commits stay until you purge them.",
            .parameters = {{"[ID...]", "Only these removed agents"},
                           {"--purge", "Delete the listed entries for good, after asking"},
                           {"--force", "Do not ask"},
                           {"--json", json_help}},
            .example = "roost trash --purge fix-login",
            .run = run};
}

const RegisteredVerb registered({"trash", Topic::finish, describe});

} // namespace roost::cli::trash_verb
