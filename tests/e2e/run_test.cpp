#include "support/catch.h"
#include "support/inside.h"

using namespace roost;
using test::Sandbox;

namespace {

Json report_of(const Outcome& outcome) {
    INFO(outcome.err);
    return parse_json(outcome.out, "the report; stderr was " + outcome.err);
}

} // namespace

TEST_CASE("run turns each task into a patch and leaves nothing else", "[run][carrier]") {
    const Sandbox box;
    box.make_repository();
    box.sh("mkdir -p node_modules web/node_modules; echo dep | tee node_modules/d >web/node_modules/d; c . web/page x");
    const Json report = box.json(
        {"run", "--out", "patches",
         R"(run: printf '\0\1\377' >blob; printf 'a \r\nb' >'new file'; rm f; cat node_modules/d web/node_modules/d)",
         "run: echo one >g; git add -Af; git commit -qm g; echo two >>g", "nothing"});
    INFO(report.dump(1));
    CHECK(report[0].at("answer") == "dep\ndep");
    CHECK((report[0].at("files") == 3 && report[0].at("added") == 2 && report[0].at("removed") == 20));
    CHECK(report[1].at("files") == 1);
    CHECK(read_file(report[2].at("patch")).empty());
    CHECK(box.json({"ls"}).empty());
    CHECK(box.sh("git worktree list | wc -l; git branch --format='%(refname:short)'; cat node_modules/d") ==
          "1\nmain\ndep");
    const std::string commit = report[1].at("commit");
    CHECK(box.sh("git for-each-ref --contains " + commit).contains("refs/roost-saved/"));

    CHECK(box.ok({"run", "--out", "patches/", "nothing"}).contains("nothing.2.patch"));
    box.sh("git apply --allow-empty patches/*.patch");
    CHECK(read_file(box.app / "blob") == std::string("\0\1\377", 3));
    CHECK(read_file(box.app / "new file") == "a \r\nb");
    CHECK(!path_taken(box.app / "f"));

    const std::string id = report[1].at("id");
    CHECK(box.ok({"complete", "--", "undo", ""}).contains(id));
    box.ok({"undo", id});
    CHECK(read_file(fs::path(box.status(id).at("worktree")) / "g") == "one\ntwo\n");
}

TEST_CASE("run keeps an agent that fails or asks or is late", "[run]") {
    const Sandbox box;
    box.make_repository();
    const Outcome outcome = box.roost({"run", "--json", "ask: may I?", "exit: 5", "fine"});
    const Json report = report_of(outcome);
    CHECK(outcome.status == 1);
    CHECK((report[0].at("outcome") == "blocked" && report[0].at("kept") == true && report[0].at("patch").is_null()));
    CHECK((report[1].at("outcome") == "failed" && report[1].at("kept") == true));
    CHECK((report[2].at("outcome") == "done" && report[2].at("kept") == false));
    CHECK(box.status(report[0].at("id")).at("state") == "waiting");
    CHECK(box.roost({"run", "--timeout", "0.2", "run: sleep 600"}).status == 3);
    CHECK(box.sh("git worktree list | wc -l") == "4");
}

TEST_CASE("run keeps a tree whose work no patch can hold", "[run]") {
    const Sandbox box;
    box.make_repository();
    const Outcome outcome = box.roost({"run", "--json", "run: git init -q inner; echo work >inner/w"});
    CHECK(outcome.status == 1);
    CHECK(path_taken(fs::path(box.status(report_of(outcome)[0].at("id")).at("worktree")) / "inner/w"));
}

TEST_CASE("run works in parallel up to its number of jobs", "[run]") {
    const Sandbox box;
    box.make_repository();
    box.configure("max_agents = 2\n");
    const std::string meet = "run: touch ~/at-$ROOST_ID; until [ $(ls ~/at-* | wc -l) -ge 2 ]; do sleep 0.05; done";
    const std::string tasks = "\ufeff" + meet + "\r\n\r\n" + meet + "\r\n  \r\n" + meet + "\r\n" + meet;
    const Outcome outcome = box.roost({"run", "--json", "--jobs", "2", "--timeout", "60", "--file", "-"}, tasks);
    INFO(outcome.out);
    CHECK(outcome.ok());
    CHECK(report_of(outcome).size() == 4);
    CHECK(report_of(outcome)[0].at("task") == meet);
}

TEST_CASE("run from an agent's pane removes its own trees unasked", "[run]") {
    const Sandbox box;
    box.make_repository();
    box.start_idle("boss");
    const Outcome outcome = test::inside(box, "boss", "roost run 'run: echo x >x'");
    CHECK(outcome.out.contains("1 file changed, +1 -0"));
    CHECK(box.json({"ls"}).size() == 1);
}

TEST_CASE("run refuses before it starts anything", "[run]") {
    const Sandbox box;
    const auto refusal = [&](const Strings& args, int status) {
        const Outcome outcome = box.roost(args);
        CHECK(outcome.status == status);
        return outcome.err;
    };
    CHECK(refusal({"run", "x"}, 1).contains("git checkout"));
    box.make_repository();
    CHECK(refusal({"run"}, 64).contains("at least one task"));
    CHECK(refusal({"run", "x", ""}, 64).contains("empty task"));
    CHECK(refusal({"run", "x", "--jobs", "0"}, 64).contains("--jobs"));
    CHECK(refusal({"run", "x", "--out", "f"}, 1).contains("cannot write patches"));
    box.sh("touch stray");
    CHECK(refusal({"run", "x"}, 1).contains("stray"));
    box.configure("worktrees = false\n");
    CHECK(refusal({"run", "x"}, 1).contains("worktrees = false"));
    CHECK(box.json({"ls"}).empty());
}

TEST_CASE("run shows progress and starts nothing more after Ctrl-C", "[run]") {
    const Sandbox box;
    box.make_repository();
    const test::Terminal terminal(box, {"bash", "--norc"});
    terminal.type("cd " + shell_quote(box.app.native()) +
                  "; roost run --jobs 1 'run: sleep 600' never; echo code $?\n");
    terminal.wait_for("0 of 2 ended, 1 running");
    terminal.press({"C-c"});
    CHECK(terminal.wait_for("code 1").contains("the agent goes on"));
    CHECK(box.json({"ls"}).size() == 1);
    box.wait_for("run-sleep-600", "working");
}

TEST_CASE("a patch rebuilds files whatever the user's git config", "[run]") {
    const Sandbox box;
    box.make_repository();
    box.sh(
        R"(printf '*.bat text eol=crlf\n' >.gitattributes; printf 'a\r\n' | tee dos >x.bat; git add .; git commit -qm dos
              git config diff.noprefix true; git config color.ui always; git config apply.whitespace error
              git config diff.external false; git config core.splitIndex true; git config commit.gpgsign true
)");
    const Json report = box.json(
        {"run", R"(run: printf 'b \r\n' | tee -a dos >>x.bat; mv f 'é "q"'; chmod +x dos; ln -s dos l; : >empty)"});
    CHECK((report[0].at("files") == 5 && report[0].at("kept") == false));
    CHECK(box.sh("git apply --index --whitespace=nowarn " + report[0].at("patch").get<std::string>() +
                 "; git write-tree") ==
          box.sh("git rev-parse " + report[0].at("commit").get<std::string>() + "^{tree}"));
}

TEST_CASE("run removes the children in a tree with it and names what it trashed", "[run]") {
    const Sandbox box;
    box.make_repository();
    const Json row =
        box.json({"run", "run: echo x | tee .env >g; git add g; git commit -qm g; roost sub 'run: echo y >h'"}).at(0);
    CHECK(row.at("files") == 2);
    CHECK(row.at("problem") == "1 ignored file (.env) went to the trash");
    CHECK(box.json({"ls"}).empty());
    CHECK(box.sh("git branch --format='%(refname:short)'") == "main");
}
