#include <array>

#include "roost/cli/verb.h"
#include "roost/fleet/doctor.h"
#include "roost/util/console.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/unicode.h"

namespace roost::cli::doctor_verb {

using Level = fleet::Finding::Level;

struct Look {
    const char* name;
    Colour colour;
};

Look look_of(Level level) {
    constexpr std::array<Look, 4> looks{
        {{"ok", Colour::green}, {"note", Colour::dim}, {"warning", Colour::yellow}, {"problem", Colour::red}}};
    return looks.at(static_cast<std::size_t>(level));
}

void show(const std::vector<fleet::Finding>& findings) {
    std::size_t width = 0;
    for (const fleet::Finding& finding : findings) {
        width = std::max(width, finding.check.size());
    }
    for (const fleet::Finding& finding : findings) {
        const Look look = look_of(finding.level);
        print(paint(formatted("{:<8}", look.name), look.colour));
        print_line(formatted(" {:<{}}  {}", finding.check, width, finding.detail));
        if (!finding.fix.empty()) {
            print(paint(formatted("{:<{}}{}", "", width + 11, printable(finding.fix)), Colour::dim) + "\n");
        }
    }
}

Json to_json(const std::vector<fleet::Finding>& findings) {
    Json array = Json::array();
    for (const fleet::Finding& finding : findings) {
        array.push_back({{"check", finding.check},
                         {"level", look_of(finding.level).name},
                         {"detail", finding.detail},
                         {"fix", finding.fix.empty() ? Json() : Json(finding.fix)}});
    }
    return array;
}

Exit run(const Arguments& arguments) {
    terminal_console().progress("checking");
    const auto findings =
        fleet::diagnose(arguments.has("--dir") ? fs::path(arguments.value("--dir")) : fs::current_path());
    terminal_console().progress("");
    arguments.has("--json") ? print_json(to_json(findings)) : show(findings);
    return std::ranges::count(findings, Level::problem, &fleet::Finding::level) == 0 ? Exit::done : Exit::failed;
}

Verb describe() {
    return {.summary = "Check tmux, git, the plugin, config, agents and forge tools",
            .details = "Each finding comes with its fix. Exits 1 if one is a problem, which would stop roost from "
                       "working. Nothing is changed.",
            .parameters = {{"--dir DIR", "Check as for an agent started there, trust screens included"},
                           {"--json", json_help}},
            .example = "roost doctor --dir ~/src/app",
            .run = run};
}

const RegisteredVerb registered({"doctor", Topic::setup, describe});

} // namespace roost::cli::doctor_verb
