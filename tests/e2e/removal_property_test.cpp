// Random histories and tree states, random removals, and an oracle that shares no code with roost.

#include <random>
#include <set>

#include "roost/util/format.h"
#include "support/catch.h"
#include "support/removal.h"

namespace roost::test {
namespace {

/// What the test knows of an agent from having made it.
struct Known {
    fs::path tree;
    bool holds_work = false; ///< its tree must stay
    bool unlanded = false;   ///< its branch has a commit that is nowhere else
    std::map<std::string, std::string> files;
    std::string tip;
};

class World {
public:
    explicit World(unsigned seed) : m_random(seed) {
        for (int index = 0; index < 7; ++index) {
            const std::string id = formatted("a{}", index);
            m_agents[id].tree = m_box.finished(id);
        }
        for (auto& [id, agent] : m_agents) {
            make_history(id, agent);
            make_state(id, agent);
            agent.files = valuable_files(agent.tree);
            agent.tip = m_box.play("git rev-parse roost/" + id);
        }
        m_commits = m_box.play("git rev-list --all --reflog");
    }

    void remove_at_random() {
        const std::string id = formatted("a{}", below(m_agents.size()));
        const std::vector<Strings> removals{{"sweep"},
                                            {"sweep", "--no-fetch"},
                                            {"clear"},
                                            {"stop", id},
                                            {"stop", id, "--branch", "delete"},
                                            {"stop", id, "--branch", "delete", "--delete"}};
        Strings args = removals[below(removals.size())];
        args.emplace_back("--force");
        UNSCOPED_INFO(join(args, " "));
        if (args[0] != "stop" || m_box.has_record(id)) {
            m_box.ok(args);
        }
    }

    /// The first guard: what was not proved safe is still in place.
    void check_kept() const {
        for (const auto& [id, agent] : m_agents) {
            INFO(id << ": " << m_scripts.at(id));
            if (agent.holds_work) {
                REQUIRE(path_taken(agent.tree));
                CHECK(m_box.has_record(id));
            }
            CHECK((!agent.unlanded || m_box.has_branch("roost/" + id)));
        }
    }

    /// The second guard: all the rest comes back.
    void check_comes_back() const {
        m_box.tidy();
        m_box.play("git gc -q --prune=now");
        std::set<std::string> removed;
        for (const Json& entry : m_box.json({"trash"})) {
            removed.insert(entry["id"].get<std::string>());
        }
        for (const auto& [id, agent] : m_agents) {
            INFO(id << ": " << m_scripts.at(id));
            if (removed.contains(id)) {
                m_box.ok({"undo", id});
            }
            CHECK(valuable_files(agent.tree) == agent.files);
            CHECK(m_box.play("git rev-parse roost/" + id) == agent.tip);
            CHECK(m_box.has_record(id));
        }
        CHECK_NOTHROW(
            m_box.play("git gc -q --prune=now; git rev-list --objects --quiet --stdin <<<'" + m_commits + "'"));
    }

private:
    RemovalBox m_box;
    std::mt19937 m_random;
    std::map<std::string, Known> m_agents;
    std::map<std::string, std::string> m_scripts;
    std::string m_commits;

    std::size_t below(std::size_t limit) { return m_random() % limit; }

    static std::map<std::string, std::string> valuable_files(const fs::path& tree) {
        auto files = read_tree(tree);
        std::erase_if(files, [](const auto& file) { return file.first.starts_with("node_modules/"); });
        return files;
    }

    void play(const std::string& id, const std::string& script) {
        m_scripts[id] += script + "; ";
        m_box.play(
            formatted("T={}; B=roost/{}; F={}.txt; R={}; {}", m_agents[id].tree.native(), id, id, m_random(), script));
    }

    void make_history(const std::string& id, Known& agent) {
        const Strings commits{"c $T $F $R", "mkdir -p $T/d; c $T d/$R $R",
                              "c $T $F $R; git -C $T commit -q --amend -m again$R",
                              "git -C $T switch -q --detach; c $T stray $R; git -C $T switch -q $B; c $T $F $R",
                              "echo $R >$T/x$R; chmod +x $T/x$R; git -C $T add .; git -C $T commit -qm x"};
        for (std::size_t count = 1 + below(3); count > 0; --count) {
            play(id, commits[below(commits.size())]);
        }
        const std::vector<std::pair<std::string, bool>> endings{
            {"squash $B", false},
            {"squash $B; git push -q", false},
            {"git merge -q --no-edit $B", false},
            {"c . m$R x; git cherry-pick main..$B", false},
            {"git push -qu origin $B", false},
            {"true", true},
            {"squash $B; c $T $F later", true},
            {"squash $B; git revert --no-edit HEAD", true},
            {"git push -qu origin $B; git -C ../origin branch -qD $B", true}};
        const auto& [ending, unlanded] = endings[below(endings.size())];
        play(id, ending);
        agent.unlanded = unlanded;
    }

    void make_state(const std::string& id, Known& agent) {
        for (const char* harmless :
             {"echo $R >$T/.env", "mkdir -p $T/scratch/d; echo $R >$T/scratch/d/$'n\\n'", "chmod 600 $T/f",
              "mkdir $T/node_modules; echo $R >$T/node_modules/p", "ln -sf $PWD/f $T/.env"}) {
            if (below(3) == 0) {
                play(id, harmless);
            }
        }
        const Strings work{"echo $R >>$T/f",
                           "echo $R >$T/new",
                           "echo $R >$T/new; git -C $T add new",
                           "git -C $T update-index --assume-unchanged f; echo $R >>$T/f",
                           "git -C $T switch -q --detach; c $T lone $R",
                           "git init -q $T/scratch/r; c $T/scratch/r g $R"};
        agent.holds_work = below(3) == 0;
        if (agent.holds_work) {
            play(id, work[below(work.size())]);
        }
    }
};

TEST_CASE("No random removal loses a commit or a byte", "[removal][property]") {
    const unsigned seeds = parse_integer(env("ROOST_TEST_SEEDS")).value_or(3);
    const unsigned seed = GENERATE_COPY(range(1U, seeds + 1));
    INFO("seed " << seed);
    World world(seed);
    for (int round = 0; round < 2; ++round) {
        for (int removal = 0; removal < 3; ++removal) {
            world.remove_at_random();
        }
        world.check_kept();
        world.check_comes_back();
    }
}

} // namespace
} // namespace roost::test
