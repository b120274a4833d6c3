#include "roost/workspace/history.h"

#include <algorithm>
#include <set>

namespace roost::workspace {
namespace {

/// Empty if git finds none, or cannot tell.
std::string ask_merge_base(const git::Git& git, const Strings& args) {
    Strings call{"merge-base"};
    append(call, args);
    const Outcome outcome = git.attempt(call);
    return outcome.ok() ? std::string(trim(outcome.out)) : "";
}

bool made_a_commit(std::string_view message) {
    const std::string_view action = message.substr(0, message.find(':'));
    const bool replayed = action.contains("(") && !action.contains("(start)") && !action.contains("(finish)") &&
                          !action.contains("(abort)") && !action.contains("(reset)");
    return replayed || action == "commit" || action == "cherry-pick" || action == "revert" || action == "am";
}

/// Once the main branch has taken the agent's commits, the two part after them. They are still its work.
std::string before_own_commits(const git::Git& git, std::string start, const std::string& reflog) {
    std::set<std::string> own;
    std::map<std::string, std::string> rebased_onto; // a branch's log has only the last commit of a rebase
    auto logs = read_reflogs(git, {reflog});
    for (const LogEntry& entry : logs[reflog]) {
        if (made_a_commit(entry.message)) {
            own.insert(entry.commit);
        } else if (entry.message.contains("(finish): ") && entry.message.contains(" onto ")) {
            rebased_onto[entry.commit] = entry.message.substr(entry.message.rfind(' ') + 1);
        }
    }
    if (own.contains(start)) {
        const Strings line =
            split(git.output({"rev-list", "--first-parent", "-n", std::to_string(own.size() + 1), start, "--"}), '\n');
        const auto first = std::ranges::find_if(line, [&](const std::string& commit) { return !own.contains(commit); });
        start = first != line.end() ? *first : line.back();
    }
    return rebased_onto.contains(start) ? rebased_onto[start] : start;
}

Strings distinct(Strings items, const Strings& more) {
    append(items, more);
    const std::set<std::string> unique(items.begin(), items.end());
    return {unique.begin(), unique.end()};
}

std::string common_ancestor(const git::Git& git, Strings commits) {
    if (commits.size() < 2) {
        return commits.empty() ? "" : commits[0];
    }
    commits.insert(commits.begin(), "--octopus");
    return ask_merge_base(git, commits);
}

} // namespace

Strings main_tips(const git::MainBranch& main) {
    Strings tips{main.local, main.remote};
    std::erase(tips, "");
    return tips;
}

std::string find_work_start(const git::Git& git, const store::Tree& tree, const std::string& main_branch,
                            const std::string& head, const std::string& reflog) {
    if (head == tree.base) {
        return head;
    }
    const git::Refs refs = git::list_refs(git);
    Strings sources{head};
    append(sources, main_tips(git::find_main_branch(refs, main_branch, tree.main_hint)));
    if (!tree.main_hint.empty() && tree.main_hint != tree.branch) {
        append(sources, main_tips(git::find_main_branch(refs, tree.main_hint, "")));
    }
    sources.push_back(tree.base);
    std::string start = ask_merge_base(git, sources);
    if (start.empty()) {
        // The base may have been amended away and pruned.
        sources.pop_back();
        start = ask_merge_base(git, sources);
    }
    return start.empty() || start == tree.base ? tree.base : before_own_commits(git, start, reflog);
}

History::History(const git::Git& git, const Strings& tips, const Strings& mains)
    : m_floor(common_ancestor(git, distinct(tips, mains))),
      m_graph(git, distinct(tips, mains), m_floor.empty() ? Strings{} : Strings{m_floor}), m_main(reached(mains)) {}

const History::Places& History::reached(const Strings& tips) {
    const auto [entry, is_new] = m_reached.try_emplace(tips);
    if (is_new) {
        std::set<std::size_t> places;
        for (const std::string& tip : tips) {
            for (std::string& commit : m_graph.reach(tip)) {
                const std::size_t place = m_graph.place(commit);
                places.insert(place);
                m_commits.try_emplace(place, std::move(commit));
            }
        }
        entry->second.assign(places.begin(), places.end());
    }
    return entry->second;
}

bool History::on_main(const std::string& commit) const {
    return std::ranges::binary_search(m_main, m_graph.place(commit));
}

History::Distance History::distance(const std::string& tip) {
    Strings shared;
    const Strings own = m_graph.reach(tip, [&](const std::string& commit) {
        if (on_main(commit)) {
            shared.push_back(commit);
        }
        return on_main(commit);
    });
    return {.ahead = std::ssize(own),
            .behind = std::ssize(m_main) - std::ssize(reached(shared)),
            .fork = shared.empty() ? m_floor : shared.front()};
}

std::string History::merge_base(const std::string& one, const std::string& other) {
    const Places& others = reached({other});
    for (const std::size_t place : reached({one})) {
        if (std::ranges::binary_search(others, place)) {
            return m_commits.at(place);
        }
    }
    return m_floor;
}

} // namespace roost::workspace
