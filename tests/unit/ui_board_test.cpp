#include "roost/ui/keymap.h"
#include "roost/ui/places.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/unicode.h"
#include "support/catch.h"
#include "support/random_text.h"

using namespace roost;
using namespace roost::ui;
using store::State;
using test::has;

namespace {

constexpr Time noon = 1'800'000'000'000;

struct Scene {
    Agents agents;
    Board board{agents};

    Agent& add(const std::string& id, State state, Time age = 0) {
        const Time created = static_cast<Time>(agents.size());
        return agents[id] = {.id = id,
                             .task = "task of " + id,
                             .state = state,
                             .project = "/src/app",
                             .worktree = "/trees/" + id,
                             .branch = "roost/" + id,
                             .created = created,
                             .since = noon - age};
    }

    std::string draw(int width = 120, int height = 30) {
        board.loaded = board.connected = true;
        board.rearrange();
        Grid grid(width, height);
        board.draw(grid, key_hints(board), noon);
        return grid.text();
    }

    Strings order(Grouping grouping, std::string_view filter = "") const {
        Strings names;
        for (const Row& row : arrange(agents, grouping, filter)) {
            if (row.agent != nullptr || row.members > 0) {
                names.push_back(row.agent != nullptr ? row.branches + row.agent->id : row.heading.text);
            }
        }
        return names;
    }
};

std::string page_text(const Content& content, int width = 50) {
    const Page page = content(width);
    Grid grid(width, static_cast<int>(page.lines.size()));
    grid.write_lines(grid.area(), page.lines);
    return grid.text();
}

constexpr std::string_view patch =
    "diff --git a/a b.txt b/a b.txt\n--- a/a b.txt\n+++ b/a b.txt\n@@ -9,2 +9,2 @@ main\n"
    " same\n--- old\n+new\x1b[2J\ndiff --git a/x b/y/z\nrename from x\nrename to y/z\n"
    "diff --git a/p.png b/p.png\nnew file mode 100644\nGIT binary patch\nliteral 3\n";

} // namespace

TEST_CASE("Agents are grouped by need with the longest wait first", "[ui]") {
    Scene scene;
    scene.add("gone", State::failed);
    scene.add("busy", State::working);
    scene.add("brief", State::waiting, 10);
    scene.add("long", State::waiting, 99);
    scene.add("ready", State::idle);
    scene.add("asleep", State::parked);
    scene.add("dear", State::done).pinned = true;
    CHECK(scene.order(Grouping::need) == Strings{"Pinned", "dear", "Needs input", "long", "brief", "Ready for review",
                                                 "ready", "Working", "busy", "Parked", "asleep", "Finished", "gone"});
}

TEST_CASE("By project children and agents that share a tree are nested", "[ui]") {
    Scene scene;
    scene.add("lead", State::working).parent = "deep"; // an earlier agent of that name
    scene.add("child", State::working).parent = "lead";
    scene.add("deep", State::idle).parent = "child";
    scene.add("guest", State::idle).worktree = "/trees/lead";
    scene.add("big:far", State::idle).host = "big";
    CHECK(scene.order(Grouping::project) ==
          Strings{"/src/app", "lead", "├ child", "│ ╰ deep", "╰ guest", "big:/src/app", "big:far"});
}

TEST_CASE("The filter takes a name or task or request or state", "[ui]") {
    Scene scene;
    scene.add("login", State::working).task = "Fix the Redirect while waiting";
    scene.add("docs", State::waiting).insights.requests = {{.number = 12}};
    CHECK(scene.order(Grouping::need, "LOG") == Strings{"Working", "login"});
    CHECK(scene.order(Grouping::need, "redirect work") == Strings{"Working", "login"});
    CHECK(scene.order(Grouping::need, "#12") == Strings{"Needs input", "docs"});
    CHECK(scene.order(Grouping::need, "waiting") == Strings{"Needs input", "docs"});
    scene.board.filter.set_text("#13");
    CHECK_THAT(scene.draw(), has("No agent matches"));
}

TEST_CASE("A row shows all that is known of its agent", "[ui]") {
    Scene scene;
    Agent& agent = scene.add("login", State::working, 180'000);
    agent.summary = "Running the tests";
    agent.insights = {.dirty = true, .added = 12, .removed = 3, .conflicts = {"main"}, .requests = {{7, "approved"}}};
    const std::string screen = scene.draw(80);
    CHECK_THAT(screen, has("│▌● login  roost/login  ±▲ +12 -3  #7 ✓  Running the tests                  3m │"));
    CHECK_THAT(screen, has("conflicts with main"));
}

TEST_CASE("The cursor stays on its agent as rows move and takes a neighbour when it goes", "[ui]") {
    Scene scene;
    for (const char* id : {"a", "b", "c"}) {
        scene.add(id, State::working);
    }
    scene.draw();
    scene.board.list.move(1);
    scene.agents["c"].state = State::waiting;
    scene.agents["b"].state = State::done;
    scene.draw();
    CHECK(scene.board.list.selected()->id == "b");
    scene.agents.erase("b");
    scene.draw();
    CHECK(scene.board.list.selected()->id == "a");
}

TEST_CASE("A long list scrolls under its heading and a click selects the row it hits", "[ui]") {
    Scene scene;
    for (int number = 0; number < 500; ++number) {
        scene.add(formatted("agent-{}", number), State::working);
    }
    scene.draw();
    scene.board.list.move(1000);
    const Strings rows = split(scene.draw(), '\n');
    CHECK_THAT(rows[2], has("Working 500"));
    REQUIRE(scene.board.list.select_at({10, 5}));
    CHECK_THAT(rows[5], has(scene.board.list.selected()->id + " "));
    CHECK_FALSE(scene.board.list.select_at({10, 2}));
}

TEST_CASE("A group never looks empty as it scrolls out of sight", "[ui]") {
    Scene scene;
    for (int number = 0; number < 20; ++number) {
        scene.add(formatted("agent-{}", number), number < 5 ? State::idle : State::working);
    }
    for (int step = 0; step < 20; ++step) {
        const Strings rows = split(scene.draw(60, 12), '\n');
        CHECK((!rows[2].contains("Ready for review") || rows[3].contains("agent-")));
        scene.board.list.move(1);
    }
}

TEST_CASE("The list of keys wraps on a narrow screen", "[ui]") {
    CHECK_THAT(page_text(keys_page, 36), has("enter     attach, resuming it if\n          parked\n"));
}

TEST_CASE("The bottom line offers the keys that apply", "[ui]") {
    Scene scene;
    CHECK_THAT(scene.draw(40, 10), has("roost new \"fix the login bug\"") && has("n new") && !has("attach"));
    Agent& agent = scene.add("a", State::waiting);
    agent.question = "Run the migration?";
    agent.choices = {"Yes", "No"};
    CHECK_THAT(scene.draw(), has("1-9 choose") && has("┃ Run the migration?") && has("┃ 2 No") && !has("p park"));
    agent.state = State::idle;
    CHECK_THAT(scene.draw(), has("p park") && has("L land") && !has("choose"));
}

TEST_CASE("A small screen shows the question while it is being answered", "[ui]") {
    Scene scene;
    scene.add("a", State::waiting).question = "Deploy now?";
    scene.board.entry = Entry{.title = "Answer a", .subjects = {"a"}};
    CHECK_THAT(scene.draw(40, 10), has("┃ Deploy now?") && has("Answer a"));
}

TEST_CASE("Ages ask for a repaint each second only while one counts seconds", "[ui]") {
    Scene scene;
    scene.draw();
    CHECK(scene.board.list.until_ages_change(noon) == 0ms);
    scene.add("a", State::idle, 130'000);
    scene.draw();
    CHECK(scene.board.list.until_ages_change(noon) == 20s);
    scene.add("b", State::idle, 5000);
    scene.draw();
    CHECK(scene.board.list.until_ages_change(noon + 300) == 700ms);
}

TEST_CASE("A patch is shown by file and hunk", "[ui]") {
    CHECK(page_text(diff_content(patch), 30) == "a b.txt                  +1 -1\n"
                                                "y/z                   renamed\n"
                                                "p.png                  binary\n\n"
                                                "a b.txt ──────────────── +1 -1\n"
                                                "@@ -9,2 +9,2 @@ main\n"
                                                "   9  same\n"
                                                "     --- old\n"
                                                "  10 +new^[[2J\n\n"
                                                "y/z ───────────────── renamed\n\n"
                                                "p.png ──────────────── binary\n");
}

TEST_CASE("A huge file in a patch is counted in full and shown in part", "[ui]") {
    std::string huge = "diff --git a/f b/f\n@@ -0,0 +1,50000 @@\n";
    for (int line = 0; line < 50'000; ++line) {
        huge += "+x\n";
    }
    CHECK_THAT(page_text(diff_content(huge)), has("+50000 -0") && has("48001 more lines; D opens"));
}

TEST_CASE("Outside a repository a new agent starts in the project of the selected one", "[ui]") {
    Scene scene;
    const Agent& agent = scene.add("a", State::idle);
    CHECK(places_to_start(scene.agents, &agent, "/") == std::vector<Place>{{"", "/src/app"}, {"", "/"}});
}

TEST_CASE("Any text at any size draws without a control character", "[ui]") {
    std::mt19937 random(11);
    const auto text = [&] { return test::hostile_text(random); };
    for (int round = 0; round < 300; ++round) {
        Scene scene;
        Agent& agent = scene.add("a", static_cast<State>(random() % 8));
        for (std::string* field :
             {&agent.task, &agent.summary, &agent.question, &agent.error, &agent.branch, &agent.project}) {
            *field = text();
        }
        agent.choices = {text(), text()};
        agent.insights.requests = {{1, text(), text(), text()}};
        const std::vector<Content> contents{
            pane_content(text()), diff_content(std::string(patch) + "@@" + text()), requests_content(agent),
            conversation_content(agent, {{store::Message::Role(random() % 4), 0, text(), text()}}),
            checkpoints_content(Json::array({{{"prompt", text()}}}))};
        scene.board.card.set_content(contents[random() % contents.size()]);
        scene.board.zoomed = random() % 2 == 0;
        if (random() % 3 == 0) {
            scene.board.entry = Entry{.title = text()};
        }
        if (random() % 3 == 0) {
            scene.board.dialogs.push_back(std::make_shared<Dialog>(Dialog{text(), keys_page}));
        }
        const int height = 1 + int(random() % 30);
        const std::string screen = scene.draw(1 + int(random() % (round % 2 == 0 ? 12 : 170)), height);
        REQUIRE(printable(screen) == screen);
        REQUIRE(std::ranges::count(screen, '\n') == height);
    }
}
