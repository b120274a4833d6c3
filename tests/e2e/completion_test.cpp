#include "roost/store/projects.h"
#include "roost/store/record.h"
#include "roost/util/paths.h"
#include "support/catch.h"
#include "support/sandbox.h"

using namespace roost;
using test::Sandbox;

namespace {

void prepare(const Sandbox& box) {
    store::save_record({.id = "fix-login"});
    store::remember_project(make_private_dir(box.root / "shop"));
    store::save_record({.id = "write-docs"});
    box.configure("[groups]\nweb = ['shop']\n[hosts.big]\n");
    box.sh("mkdir patches; touch tasks.txt");
}

/// Types each start of a line at the shell, presses Tab, and waits for the whole line.
void check_shell(const Sandbox& box, const Strings& argv, const std::string& load) {
    prepare(box);
    const test::Terminal terminal(box, argv);
    terminal.type(load + "; echo rea''dy");
    terminal.press({"Enter"});
    terminal.wait_for("ready");
    const std::vector<std::pair<std::string, std::string>> lines{{"roost complet", "roost completion"},
                                                                 {"roost completion z", "roost completion zsh"},
                                                                 {"roost sub --work", "roost sub --worktree"},
                                                                 {"roost move fix", "roost move fix-login"},
                                                                 {"roost sub --in=wr", "roost sub --in=write-docs"},
                                                                 {"roost run --file tas", "roost run --file tasks.txt"},
                                                                 {"roost run --out pat", "roost run --out patches/"}};
    for (const auto& [typed, whole] : lines) {
        terminal.type(typed);
        terminal.press({"Tab"});
        CHECK(terminal.wait_for(whole).contains(whole));
        terminal.press({"C-u"});
    }
}

} // namespace

TEST_CASE("bash completes verbs and options and ids and paths", "[completion]") {
    check_shell(Sandbox(), {"bash", "--norc"}, "source <(roost completion bash)");
}

TEST_CASE("zsh completes verbs and options and ids and paths", "[completion]") {
    const std::string load = GENERATE("autoload compinit; compinit -uD; source <(roost completion zsh)",
                                      "roost completion zsh >_roost; fpath+=~; autoload compinit; compinit -uD");
    check_shell(Sandbox(), {"zsh", "-f"}, load);
}

TEST_CASE("fish completes verbs and options and ids and paths", "[completion]") {
    check_shell(Sandbox(), {"fish", "--no-config", "--private"},
                "set fish_autosuggestion_enabled 0; roost completion fish | source");
}

TEST_CASE("completion follows the position in the line and starts no daemon", "[completion]") {
    const Sandbox box;
    prepare(box);
    const auto complete = [&](Strings words) {
        words.insert(words.begin(), {"complete", "--"});
        return box.ok(words);
    };
    CHECK(complete({"move", "--to", "new", "w"}) == "words\nwrite-docs\tstopped");
    CHECK(complete({"move", "fix-login", ""}) == "words");
    CHECK(complete({"move", "fix-login", "--to", "n"}) == "folders\nnew\ta new tree");
    CHECK(complete({"sub", "--agent", "t"}) == "words\ntoy");
    CHECK(complete({"ls", "--group", ""}) == "words\nweb");
    CHECK(complete({"open", "s"}) == "folders\nshop");
    CHECK(complete({"--host", ""}) == "words\nbig");
    CHECK(complete({"--host", "big", "completion", "f"}) == "words\nfish");
    CHECK(complete({"sub", "task", "--", "--"}) == "files");
    CHECK(complete({"no-such-verb", ""}) == "words");
    CHECK(!complete({""}).contains("reference"));
    CHECK(!path_taken(run_dir() / "daemon.sock"));
}
