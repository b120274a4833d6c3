#include "support/catch.h"
#include "support/inside.h"

using namespace roost;
using test::Sandbox;

namespace {

/// The page's `sh` blocks as one script that stops at the first failure.
std::string script_of(const std::string& page) {
    std::string script = "set -euo pipefail\n";
    bool in_block = false;
    for (const std::string& line : split(read_file(test::source_dir() / page), '\n')) {
        in_block = in_block && line != "```";
        script += in_block ? line + "\n" : "";
        in_block = in_block || line == "```sh";
    }
    return script;
}

/// An agent that commits one new file for its first turn, so that there are changes to show and to apply.
void use_writer(const Sandbox& box) {
    box.configure(R"(agent = "writer"
[agents.writer]
command = ["sh", "-c", "echo done >$ROOST_ID.txt; git add .; git commit -qm done; exec toy new \"$@\"", "sh", "{conversation}", "{task}"]
)");
}

} // namespace

TEST_CASE("the examples of the scripting page run", "[examples]") {
    const Sandbox box;
    box.make_repository();
    use_writer(box);
    CHECK(box.sh(script_of("docs/scripting.md")).starts_with("answer 1\nanswer 2\n"));
    CHECK(box.sh("git diff --cached --name-only | wc -l") == "2");
    CHECK(box.status("upgrade").at("state") == "stopped");
    CHECK(box.status("doc-lexer").at("state") == "idle");
}

TEST_CASE("the examples of the skill run in an agent's pane", "[examples]") {
    const Sandbox box;
    box.make_repository();
    box.start_idle("boss");
    write_file(box.home / "skill.sh", script_of("skills/roost/SKILL.md"));
    const Outcome outcome = test::inside(box, "boss", "bash ~/skill.sh");
    INFO(outcome.out);
    CHECK(outcome.ok());
    CHECK(box.status("callers").at("parent") == "boss");
    CHECK(box.json({"ls"}).size() == 4);
}
