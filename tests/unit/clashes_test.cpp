#include "roost/workspace/clashes.h"

#include "roost/git/content.h"
#include "support/catch.h"
#include "support/sandbox.h"

using namespace roost;
using namespace roost::test;

TEST_CASE("Clashes are what git cannot merge for every pair of a list of edits", "[review]") {
    const Strings edits{"sed -i 1s/.*/x/ f",
                        "sed -i 1s/.*/y/ f",
                        "sed -i 2s/.*/y/ f",
                        "sed -i 20s/.*/x/ f",
                        "rm f",
                        "mv f g",
                        "mv f h",
                        "mv f g; sed -i 1s/.*/z/ g",
                        "chmod +x f",
                        "rm f; ln -s log f",
                        "rm f; mkdir f; echo x >f/x",
                        "echo x >g",
                        "echo y >g",
                        "echo x >g; chmod +x g",
                        "touch g",
                        "mkdir g; echo x >g/x",
                        "mv d e",
                        "mv d e; echo more >>e/one",
                        "rm -r d",
                        "echo new >d/new",
                        "mkdir d/deep; echo new >d/deep/new",
                        "echo new >d/sub/new",
                        "sed -i 1s/.*/x/ d/one",
                        "echo x >>log",
                        "echo y >>log",
                        "sed -i 1s/.*/x/ binary",
                        "sed -i 9s/.*/x/ binary"};
    const Sandbox box;
    box.make_repository();
    std::string script = "mkdir -p d/sub; seq 100 130 >d/one; seq 200 230 >d/sub/two; echo start >log\n"
                         "(seq 300 320; printf '\\0') >binary; echo 'log merge=union' >.gitattributes\n"
                         "save() { git add -A; git commit -qm \"$1\"; git rev-parse HEAD HEAD^{tree}; }; save base\n";
    for (const std::string& edit : edits) {
        script += "git checkout -q --detach main; " + edit + "; save " + shell_quote(edit) + "\n";
    }
    const Strings ids = split(box.sh(script), '\n');
    const git::Git git(box.app);
    const auto tree = [&](std::size_t edit) { return ids.at(2 * edit + 3); };
    std::vector<git::TreePair> own;
    std::vector<workspace::Match> matches;
    std::string merges;
    for (std::size_t left = 0; left < edits.size(); ++left) {
        own.emplace_back(ids[1], tree(left));
        for (std::size_t right = 0; right < left; ++right) {
            matches.push_back({ids[1], tree(left), tree(right)});
            merges += "git merge-tree --write-tree " + ids[2 * left + 2] + " " + ids[2 * right + 2] +
                      " >/dev/null 2>&1 && echo clean || echo clash\n";
        }
    }
    const Strings verdicts = split(box.sh(merges), '\n');
    const auto clashes = workspace::find_clashes(git, matches);
    const auto changes = git::compare_trees(git, own);

    for (std::size_t left = 0, match = 0; left < edits.size(); ++left) {
        for (std::size_t right = 0; right < left; ++right, ++match) {
            INFO(edits[left] << "  against  " << edits[right]);
            const bool overlap = workspace::overlap(workspace::touched_paths(changes.at(own[left])),
                                                    workspace::touched_paths(changes.at(own[right])));
            CHECK((overlap && !clashes[match].empty() ? "clash" : "clean") == verdicts.at(match));
        }
    }
}

TEST_CASE("Text merges in memory unless edits meet", "[review]") {
    CHECK(git::merge_text("1\n2\n3\n", "a\n2\n3\n", "1\n2\nc\n") == "a\n2\nc\n");
    CHECK_FALSE(git::merge_text("1\n2\n3\n", "a\n2\n3\n", "b\n2\n3\n"));
}
