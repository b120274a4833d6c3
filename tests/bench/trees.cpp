// Making and removing trees, against plain git.

#include <unistd.h>

#include "bench/bench.h"
#include "roost/util/format.h"

namespace roost::bench {
namespace {

void plain_start(const Sandbox& box, const std::string& name) {
    const fs::path tree = box.root / "plain" / name;
    must({"git", "worktree", "add", "-q", "-b", "plain/" + name, tree});
    must({"tmux", "new-session", "-d", "-s", "plain-" + name, "-c", tree, "cat"});
}

/// Neither side pays for the other's writes.
double time_from_rest(const std::function<void()>& work) {
    settle();
    sync();
    return time_of(work);
}

void compare_starts(const Sandbox& box, const std::string& what, const std::string& prefix, int rounds, int at_once,
                    std::string_view target) {
    Samples ours;
    Samples plain;
    for (int round = 0; round < rounds; ++round) {
        const auto name = [&](std::size_t index) { return formatted("{}{}-{}", prefix, round, index); };
        settle();
        box.sh(formatted("c . {} {}; c . {} more", file_name(round), name(0), file_name(1000 + round)));
        ours.push_back(time_from_rest(
            [&] { parallel_for(at_once, [&](std::size_t index) { must({"roost", "new", name(index)}); }, at_once); }));
        plain.push_back(time_from_rest(
            [&] { parallel_for(at_once, [&](std::size_t index) { plain_start(box, name(index)); }, at_once); }));
    }
    report(what, median(ours), median(plain), target);
}

/// What the baseline runs. An agent that ended a turn at once would have its checkpoint timed along with the starts.
constexpr const char* plain_agent =
    "agent = \"plain\"\n[agents.plain]\ncommand = [\"sh\", \"-c\", \"exec cat\", \"{task}\"]\n";

void prepare(const Sandbox& box, int files, const std::string& config) {
    box.configure(config);
    make_repository(box, files);
    box.start_tmux();
}

void large_repository() {
    const Sandbox box;
    prepare(box, 50'000, plain_agent);
    box.ok({"new", "first"});
    compare_starts(box, "`new`, 50,000 files, main moving", "a", 5, 1, "10x");

    Samples ours;
    Samples plain;
    for (int round = 0; round < 5; ++round) {
        const std::string name = formatted("a{}-0", round);
        ours.push_back(time_from_rest([&] { must({"roost", "stop", name, "--force"}); }));
        plain.push_back(time_from_rest([&] { must({"git", "worktree", "remove", box.root / "plain" / name}); }));
    }
    report("`stop` with removal, 50,000 files", median(ours), median(plain), "5x");
}

void small_repository() {
    const Sandbox box;
    prepare(box, 5000, formatted("spares = 0\n{}", plain_agent));
    box.ok({"new", "first"});
    compare_starts(box, "`new` with no spare, 5,000 files", "a", 7, 1, "0.9x");
    box.configure(plain_agent);
    box.ok({"new", "second"});
    compare_starts(box, "`new`, 5,000 files, main moving", "b", 7, 1, "4x");
    compare_starts(box, "Ten `new` at once, 5,000 files", "c", 3, 10, "0.9x");
}

void sweep_of(int agents) {
    const Sandbox box;
    prepare(box, 5000, quiet_agent);
    start_agents(box, "a", agents);
    for (const Json& agent : box.json({"ls"})) {
        const std::string id = agent["id"];
        const std::string file = file_name(std::stoi(id.substr(1)) * 40);
        const fs::path twin = box.root / "plain" / id;
        must({"git", "worktree", "add", "-q", "-b", "plain/" + id, twin, agent["base"]});
        for (const std::string& tree : Strings{agent["worktree"], twin}) {
            box.sh(formatted("c . {0} one; c . {0} two", file), tree);
        }
        box.sh(formatted("git merge -q --squash roost/{0} >/dev/null; git commit -qm {0}", id));
        box.ok({"emit", "idle", "--id", id, "--text", "done"});
    }
    const double ours = time_from_rest([&] { must({"roost", "sweep", "--force"}); });
    if (const std::string left = box.sh("git branch --list 'roost/*'"); !left.empty()) {
        throw std::runtime_error("the sweep left " + left);
    }
    const double plain = time_from_rest([&] {
        for (const fs::path& tree : list_dir(box.root / "plain")) {
            must({"git", "worktree", "remove", tree});
            must({"git", "branch", "-q", "-D", "plain/" + tree.filename().string()});
        }
    });
    report(formatted("`sweep` of {} squash-merged idle agents, 5,000 files", agents), ours, plain, "5x");
}

void sweep() {
    sweep_of(25);
    sweep_of(100);
}

void clashes() {
    constexpr int agents = 30;
    const Sandbox box;
    prepare(box, 50'000, formatted("spares = 0\n{}", quiet_agent));
    start_agents(box, "a", agents);
    const auto edit = [&](int agent, int file) {
        const std::string id = formatted("a{}", agent);
        box.sh(formatted("echo {} >>{}", id, file_name(file)), box.status(id)["worktree"]);
        return id;
    };
    for (int agent = 0; agent < agents; ++agent) {
        box.ok({"emit", "idle", "--text", "done", "--id", edit(agent, agent)});
    }
    Samples samples;
    for (int agent = 0; agent < 10; agent += 2) {
        const std::string id = edit(agent, agent + 1);
        samples.push_back(time_from_rest([&] {
            box.ok({"emit", "idle", "--text", "again", "--id", id});
            wait_until("the clash", [&] { return !box.status(id)["conflicts"].empty(); });
        }));
    }
    report("A turn's end to a clash in `status`, 30 agents, 50,000 files", median(samples), {}, "1,000 ms");
}

const RegisteredBenchmark large({"large", large_repository});
const RegisteredBenchmark small({"small", small_repository});
const RegisteredBenchmark sweeping({"sweep", sweep});
const RegisteredBenchmark clashing({"clashes", clashes});

} // namespace
} // namespace roost::bench
