#include "support/catch.h"
#include "support/review.h"

using namespace roost;
using namespace roost::test;

namespace {

Strings clashes(const Sandbox& box, const Strings& args = {"conflicts"}) {
    Strings lines;
    for (const Json& row : box.json(args)) {
        lines.push_back(join(row.at("agents"), " ") + ": " + join(row.at("files"), " "));
    }
    return lines;
}

void await_insight(const Sandbox& box, const std::string& id, const std::string& field, const Json& value) {
    wait_until(id + "'s " + field + " to be " + value.dump(), [&] { return box.status(id).at(field) == value; });
}

} // namespace

TEST_CASE("Conflicts names the agents and files that clash with uncommitted work included", "[review]") {
    const ReviewSandbox box;
    box.sh("sed -i 1s/.*/a/ f; git commit -qam a; echo a >new", box.start("a"));
    const fs::path second = box.start("b");
    box.sh("sed -i 1s/.*/b/ f; echo b >new", second);
    box.sh("sed -i 20s/.*/c/ f", box.start("c"));
    CHECK(clashes(box) == Strings{"a b: f new"});

    box.sh("sed -i 20s/.*/main/ f; git commit -qam main");
    CHECK(clashes(box) == Strings{"a b: f new", "c main: f"});
    CHECK(clashes(box, {"conflicts", "b"}) == Strings{"b a: f new"});
    CHECK_THAT(box.ok({"conflicts"}), has("a and b clash in 2 files\n  f\n  new"));

    box.sh("git checkout -q f; echo a >new", second);
    CHECK(clashes(box) == Strings{"c main: f"});
}

TEST_CASE("An agent that builds on newer commits does not take on their clashes", "[review]") {
    const ReviewSandbox box;
    box.sh("sed -i 1s/.*/a/ f; git commit -qam a", box.start("a"));
    box.sh("sed -i 1s/.*/on-a/ f", box.start("stacked", {"--base", "roost/a"}));
    box.sh("sed -i 1s/.*/main/ f; git commit -qam main");
    box.sh("echo x >other", box.start("newer"));

    CHECK(clashes(box) == Strings{"a main: f", "stacked main: f"});
}

TEST_CASE("Committed work clashes also in a repository with no main branch", "[review]") {
    const ReviewSandbox box;
    box.sh("git remote remove origin; git switch -q --detach; git branch -qD main");
    box.sh("c . f a", box.start("a"));
    CHECK(clashes(box).empty());
    box.sh("c . f b", box.start("b"));
    CHECK(clashes(box) == Strings{"a b: f"});
}

TEST_CASE("The daemon keeps line counts and distances and clashes fresh", "[review][carrier]") {
    const ReviewSandbox box;
    box.start("a");
    box.start("b");
    box.turn("a", "sed -i 1s/.*/a/ f; git commit -am a");
    box.turn("b", "sed -i 1s/.*/b/ f; seq 3 >g");
    await_insight(box, "a", "conflicts", Json::array({"b"}));
    await_insight(box, "b", "conflicts", Json::array({"a"}));
    const Json b = box.status("b");
    CHECK(Json{b["dirty"], b["added"], b["removed"], b["ahead"]} == Json{true, 4, 1, 0});
    CHECK(box.status("a").at("ahead") == 1);

    box.sh("c . g main; c . g more");
    await_insight(box, "a", "behind", 2);
    await_insight(box, "b", "conflicts", Json::array({"main", "a"}));

    box.ok({"stop", "a", "--force"});
    await_insight(box, "b", "conflicts", Json::array({"main"}));
}

TEST_CASE("An open dashboard fetches and looks at the trees again", "[review]") {
    const ReviewSandbox box;
    const fs::path tree = box.start("a");
    box.sh("git clone -q origin second; cd second; c . g theirs; git push -q", box.root);
    box.sh("echo mine >g", tree);
    wait_until("the last look to age", [&, since = now()] { return now() > since + 2500; });

    const Terminal dashboard(box, {"roost"});

    await_insight(box, "a", "behind", 1);
    await_insight(box, "a", "conflicts", Json::array({"main"}));
}
