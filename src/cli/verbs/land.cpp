#include "roost/fleet/land.h"

#include <array>

#include "roost/cli/verb.h"
#include "roost/fleet/lookup.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/unicode.h"

namespace roost::cli::land_verb {

using fleet::Landing;

struct Wording {
    const char* name;
    const char* phrase;
    Colour colour;
};

/// In the order of `Landing::Result`.
constexpr std::array<Wording, 7> wordings{{{"landed", "landed", Colour::green},
                                           {"would_land", "would land", Colour::green},
                                           {"nothing", "has nothing to land", Colour::dim},
                                           {"busy", "cannot land yet", Colour::yellow},
                                           {"refused", "cannot land", Colour::red},
                                           {"conflict", "cannot land", Colour::red},
                                           {"check_failed", "cannot land", Colour::red}}};

const Wording& wording_of(const Landing& landing) {
    return wordings.at(static_cast<std::size_t>(landing.result));
}

Json to_row(const Landing& landing) {
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    return {{"id", landing.id},         {"result", wording_of(landing).name},
            {"reason", landing.reason}, {"hint", or_null(landing.hint)},
            {"files", landing.files},   {"commit", or_null(landing.commit)},
            {"told", landing.told},     {"swept", landing.swept}};
}

void print_landing(const Landing& landing) {
    const Wording& wording = wording_of(landing);
    print(formatted("{} {}: {}{}\n", paint(landing.id, Colour::bold), paint(wording.phrase, wording.colour),
                    printable(landing.reason), landing.swept ? "; swept" : ""));
    for (const std::string& line : split(landing.hint, '\n')) {
        print_line("  " + line);
    }
    std::fflush(stdout);
}

fleet::LandRequest request_from(const Arguments& arguments) {
    if (arguments.has("ID") == arguments.has("--all")) {
        throw Error("land takes agents or --all", "For example: roost land fix-login", Exit::usage);
    }
    fleet::LandRequest request{.all = arguments.has("--all"),
                               .squash = arguments.has("--squash"),
                               .with_base = arguments.has("--with-base"),
                               .dry_run = arguments.has("--dry-run")};
    for (const std::string& given : arguments.values("ID")) {
        if (std::string id = fleet::resolve_id(given); !std::ranges::contains(request.ids, id)) {
            request.ids.push_back(std::move(id));
        }
    }
    return request;
}

Exit run(const Arguments& arguments) {
    Json rows = Json::array();
    Exit exit = Exit::done;
    bool swept = false;
    const auto report = [&](const Landing& landing) {
        rows.push_back(to_row(landing));
        swept |= landing.swept;
        if (!arguments.has("--json")) {
            print_landing(landing);
        }
        if (!landing.ok() && exit != Exit::failed) {
            exit = landing.result == Landing::Result::busy ? Exit::blocked : Exit::failed;
        }
    };
    fleet::land(request_from(arguments), report, terminal_console());
    if (arguments.has("--json")) {
        print_json(rows);
    } else if (rows.empty()) {
        terminal_console().note("No agent here has a tree to land.");
    } else if (swept) {
        terminal_console().note("`roost undo ID` brings a swept agent back; its commits stay landed.");
    }
    return exit;
}

Verb describe() {
    return {.summary = "Rebase, check and fast-forward the main branch, one agent after another",
            .details = "The command in the `check` key runs on each exact result, and the main branch moves only if it "
                       "passes; the agent is then swept. A conflict or a failed check leaves the branch as it was, "
                       "goes to its agent as a turn, and the queue goes on. Uncommitted work is refused. Nothing is "
                       "pushed.",
            .parameters = {{"[ID...]", "The agents, in the order to land them"},
                           {"--all", "Every agent with a tree, oldest first. Inside a repository, only its own"},
                           {"--squash", "Make one commit of each agent's work"},
                           {"--with-base", "Also land the commits of your own branch that an agent started from"},
                           {"--dry-run", "Only say what would land and what would conflict; run no check"},
                           {"--force", "Changes nothing: land never asks"},
                           {"--json", json_help}},
            .example = "roost land fix-login add-search\nroost land --all --dry-run",
            .run = run};
}

const RegisteredVerb registered({"land", Topic::finish, describe});

} // namespace roost::cli::land_verb
