#include "roost/cli/removing.h"
#include "roost/fleet/lifecycle.h"
#include "roost/fleet/lookup.h"
#include "roost/fleet/trash.h"
#include "roost/util/format.h"

namespace roost::cli::stop_verb {

/// The questions that the flags leave open and that have a subject.
struct Questions {
    bool tree = false;
    bool branch = false;
};

Questions open_questions(const store::Record& record, const Arguments& arguments) {
    if (arguments.has("--force") || !record.tree || record.adopted || record.shares_tree) {
        return {};
    }
    const bool has_tree = path_taken(record.tree->path);
    return {.tree = has_tree && !arguments.has("--worktree"),
            .branch = record.tree->owns_branch && !arguments.has("--branch") &&
                      !(has_tree && arguments.value("--worktree") == "keep")};
}

/// Asks only about what could go.
void ask(fleet::RemovalRequest& request, const store::Record& record, Questions questions) {
    Console& console = terminal_console();
    fleet::kill(record.id);
    const std::vector<fleet::Removal> rows =
        fleet::plan_removal({.kind = request.kind, .ids = request.ids}, console).rows;
    if (rows.empty() || rows[0].worktree == fleet::Fate::kept) {
        return;
    }
    if (questions.tree) {
        request.remove_worktree = console.confirm(formatted("Remove the tree of {}?", record.id), true) == true;
    }
    if (questions.branch && request.remove_worktree && rows[0].branch != fleet::Fate::none) {
        request.remove_branch = console.confirm(formatted("Delete the branch {}?", record.tree->branch), false) == true;
    }
}

bool is_damaged(const std::string& id) {
    try {
        store::find_record(id);
        return false;
    } catch (const Error&) {
        return true;
    }
}

Exit run(const Arguments& arguments) {
    const std::string id = fleet::resolve_id(arguments.value("ID"));
    const bool json = arguments.has("--json");
    if (arguments.has("--delete") && !arguments.has("--dry-run") && is_damaged(id)) {
        fleet::discard_damaged_record(id, terminal_console());
        return print_outcome({{.id = id, .reason = "its record is damaged", .record = fleet::Fate::removed}}, json);
    }
    const store::Record record = store::load_record(id);
    fleet::RemovalRequest request{.kind = fleet::RemovalRequest::Kind::stop,
                                  .ids = {record.id},
                                  .fetch = !arguments.has("--no-fetch"),
                                  .remove_worktree = arguments.value("--worktree") != "keep",
                                  .remove_branch = arguments.value("--branch") == "delete",
                                  .remove_record = arguments.has("--delete")};
    // An agent that stops itself keeps its tree, so there is nothing to ask it.
    const Questions questions = record.id == fleet::calling_agent() ? Questions{} : open_questions(record, arguments);
    const bool would_ask = questions.tree || questions.branch;
    if (arguments.has("--dry-run") || (would_ask && !can_ask())) {
        print_plan(fleet::plan_removal(request, terminal_console()).rows, json);
        if (!arguments.has("--dry-run")) {
            refuse_unasked("stop " + record.id);
        }
        return Exit::done;
    }
    if (would_ask) {
        ask(request, record, questions);
    }
    request.shown = false;
    return print_outcome(fleet::carry_out(fleet::plan_removal(request, terminal_console()), terminal_console()), json);
}

Verb describe() {
    return {.summary = "End an agent and remove its tree",
            .details =
                "Ends the agent as `kill` does, then asks about its tree (default: remove) and its branch "
                "(default: keep). Whatever the flags, a tree with uncommitted work stays, and its record with it, "
                "and so does a branch with commits found nowhere else. `roost undo` brings back what went.",
            .parameters = {{"[ID]", id_help},
                           {"--worktree WHAT", "What to do with its tree", {"keep", "delete"}},
                           {"--branch WHAT", "What to do with its branch", {"keep", "delete"}},
                           {"--delete", "Remove its record too"},
                           {"--force", "Take the defaults without asking. No safety check is skipped"},
                           {"--dry-run", "Show the plan and change nothing"},
                           {"--no-fetch", "Do not fetch from origin before judging the branch"},
                           {"--json", json_help}},
            .example = "roost stop fix-login --force --branch delete --delete",
            .run = run};
}

const RegisteredVerb registered({"stop", Topic::finish, describe});

} // namespace roost::cli::stop_verb
