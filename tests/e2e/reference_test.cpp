#include <algorithm>

#include "roost/cli/help.h"
#include "roost/cli/parse.h"
#include "support/catch.h"
#include "support/sandbox.h"

using namespace roost;
using test::Sandbox;

namespace {

/// The arguments of each call that an example makes, as a shell splits them. No other program is in reach.
std::vector<Strings> calls_in(const Sandbox& box, std::string_view example) {
    const std::string recorder = R"(PATH=/nonexistent; exec 3>&1 >/dev/null 2>&1
        roost() { printf '%s\0' "$@" $'\1' >&3; echo word; }
        command_not_found_handle() { echo word; }
        )";
    const Outcome outcome =
        run({.argv = {"bash", "-c", recorder + std::string(example) + "\nwait"}, .dir = box.home, .timeout = 20s});
    std::vector<Strings> calls(1);
    for (const std::string& word : split(outcome.out, '\0')) {
        word == "\1" ? void(calls.emplace_back()) : calls.back().push_back(word);
    }
    calls.pop_back();
    return calls;
}

} // namespace

TEST_CASE("the reference pages match the tables", "[reference]") {
    const Sandbox box;
    for (const std::string page : {"commands", "config"}) {
        INFO("docs/" << page << ".md is out of date: run scripts/docs");
        CHECK((read_file(test::source_dir() / "docs" / (page + ".md")) == box.ok({"reference", page}) + "\n"));
    }
}

TEST_CASE("each verb has an example that parses", "[reference]") {
    const Sandbox box;
    const std::vector<cli::VerbRow> verbs = cli::public_verbs();
    for (const cli::VerbRow& row : verbs) {
        const cli::Verb verb = row.describe();
        INFO(row.name << ": " << verb.example);
        CHECK(!verb.summary.empty());
        bool shown = false;
        for (Strings call : calls_in(box, verb.example)) {
            if (call.size() > 2 && call.front() == "--host") {
                call.erase(call.begin(), call.begin() + 2);
            }
            const std::string name = call.empty() ? "dashboard" : call.front();
            const auto called = std::ranges::find(verbs, name, &cli::VerbRow::name);
            REQUIRE(called != verbs.end());
            CHECK_NOTHROW(
                cli::parse_arguments(name, called->describe(), {call.begin() + (call.empty() ? 0 : 1), call.end()}));
            shown |= name == row.name;
        }
        CHECK(shown);
    }
}

TEST_CASE("the man page has every verb and key and only known requests", "[reference]") {
    const Sandbox box;
    const std::string page = box.ok({"reference", "man"});
    for (const cli::VerbRow& row : cli::public_verbs()) {
        CHECK(page.contains("\n.SS " + std::string(row.name) + "\n"));
    }
    CHECK(page.contains("\\fBmax_depth\\fR"));
    const Strings requests{".TH", ".nh", ".ad", ".SH", ".SS", ".PP", ".TP", ".RS", ".RE", ".EX", ".EE"};
    for (const std::string& line : split(page, '\n')) {
        if (line.starts_with('.') || line.starts_with('\'')) {
            CHECK(std::ranges::contains(requests, line.substr(0, 3)));
        }
    }
}
