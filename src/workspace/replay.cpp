#include "roost/workspace/replay.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "roost/git/content.h"
#include "roost/git/objects.h"
#include "roost/util/error.h"

namespace roost::workspace {
namespace {

struct FileVersion {
    std::string mode;
    std::string blob;

    bool is_file() const { return mode.starts_with("100"); }
    bool operator==(const FileVersion&) const = default;
};

struct Edit {
    FileVersion before;
    FileVersion after;

    bool rewrites_file() const { return before.is_file() && after.is_file(); }
    bool operator==(const Edit&) const = default;
};

struct Patch {
    std::string paths; ///< in order, each ended by a zero byte
    std::vector<Edit> edits;
};

std::vector<Patch> read_patches(const git::Git& git, const std::vector<Step>& steps) {
    std::string input;
    for (const Step& step : steps) {
        input += step.to + " " + step.from + "\n";
    }
    const Strings fields = split(git.output({"diff-tree", "--stdin", "--always", "-r", "-z", "--raw", "--no-abbrev",
                                             "--no-renames", "--ignore-submodules=none"},
                                            input),
                                 '\0');
    std::vector<Patch> patches;
    for (std::size_t at = 0; at < fields.size(); ++at) {
        if (!fields[at].starts_with(':')) {
            patches.emplace_back();
            continue;
        }
        const Strings words = split(std::string_view(fields[at]).substr(1), ' ');
        patches.back().edits.push_back({{words.at(0), words.at(2)}, {words.at(1), words.at(3)}});
        patches.back().paths.append(fields.at(++at)).push_back('\0');
    }
    return patches;
}

Patch opposite(Patch patch) {
    for (Edit& edit : patch.edits) {
        std::swap(edit.before, edit.after);
    }
    return patch;
}

/// The files that some patches rewrite: first their sizes, then the text of the few that are still of interest.
class Blobs {
public:
    explicit Blobs(const git::Git& git) : m_git(git) {}

    void measure(const std::vector<const Patch*>& patches) {
        for (const auto& [id, size] : ask(git::object_sizes, blobs_of(patches))) {
            m_blobs[id].size = size;
        }
    }

    /// Past a limit on memory, the largest are left unread.
    void read(const std::vector<const Patch*>& patches) {
        std::multimap<std::size_t, std::string> by_size;
        for (const std::string& id : blobs_of(patches)) {
            by_size.emplace(m_blobs[id].size, id);
        }
        std::set<std::string> ids;
        std::size_t total = 0;
        for (const auto& [size, id] : by_size) {
            if ((total += size) <= 256 << 20) {
                ids.insert(id);
            }
        }
        for (auto& [id, text] : ask(git::read_objects, ids)) {
            m_blobs[id].lines = hash_lines(text);
            m_blobs[id].text = std::move(text);
        }
    }

    /// Equal for two patches that add and remove the same lines, wherever in the file, as far as is known yet.
    std::string outline(const Patch& patch) {
        std::string key = patch.paths;
        for (const Edit& edit : patch.edits) {
            if (edit.rewrites_file()) {
                const Blob& before = m_blobs[edit.before.blob];
                const Blob& after = m_blobs[edit.after.blob];
                key +=
                    std::to_string(after.size - before.size) + ":" + std::to_string(after.lines - before.lines) + " ";
            } else {
                key += edit.before.blob + edit.after.blob;
            }
        }
        return key;
    }

    /// Whether `edit`, replayed where `other` starts, ends where `other` does.
    bool replays(const Edit& edit, const Edit& other) {
        if (edit == other) {
            return true;
        }
        const std::string& mode = edit.before.mode == edit.after.mode ? other.before.mode : edit.after.mode;
        const auto& base = m_blobs[edit.before.blob].text;
        const auto& ours = m_blobs[other.before.blob].text;
        const auto& theirs = m_blobs[edit.after.blob].text;
        const auto& result = m_blobs[other.after.blob].text;
        return edit.rewrites_file() && other.rewrites_file() && mode == other.after.mode && base && ours && theirs &&
               result && git::merge_text(*base, *ours, *theirs) == *result;
    }

private:
    struct Blob {
        std::size_t size = 0;
        std::size_t lines = 0; ///< the sum of its lines' hashes
        std::optional<std::string> text;
    };

    const git::Git& m_git;
    std::unordered_map<std::string, Blob> m_blobs;

    /// A partial clone may lack a blob. That leaves a change unproved, and is no error.
    template <class Answer>
    Answer ask(Answer (*query)(const git::Git&, const std::set<std::string>&), const std::set<std::string>& ids) const {
        try {
            return query(m_git, ids);
        } catch (const Error&) {
            return {};
        }
    }

    static std::set<std::string> blobs_of(const std::vector<const Patch*>& patches) {
        std::set<std::string> ids;
        for (const Patch* patch : patches) {
            for (const Edit& edit : patch->edits) {
                if (edit.rewrites_file()) {
                    ids.insert({edit.before.blob, edit.after.blob});
                }
            }
        }
        return ids;
    }

    static std::size_t hash_lines(std::string_view text) {
        std::size_t sum = 0;
        for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
            length = std::min(text.find('\n'), text.size() - 1) + 1;
            sum += std::hash<std::string_view>{}(text.substr(0, length));
        }
        return sum;
    }
};

/// Wanted patches, and the commits' patches that may equal them.
struct Group {
    std::vector<const Patch*> wanted;
    std::vector<const Patch*> found;
};

std::vector<Group> narrow(const std::vector<Group>& groups, const std::function<std::string(const Patch&)>& key) {
    std::unordered_map<std::string, Group> by_key;
    for (const Group& group : groups) {
        for (const Patch* patch : group.wanted) {
            by_key[key(*patch)].wanted.push_back(patch);
        }
        for (const Patch* patch : group.found) {
            if (const auto match = by_key.find(key(*patch)); match != by_key.end()) {
                match->second.found.push_back(patch);
            }
        }
    }
    std::vector<Group> narrowed;
    for (auto& [name, group] : by_key) {
        if (!group.found.empty()) {
            narrowed.push_back(std::move(group));
        }
    }
    return narrowed;
}

std::vector<const Patch*> members(const std::vector<Group>& groups) {
    std::vector<const Patch*> patches;
    for (const Group& group : groups) {
        patches.insert(patches.end(), group.wanted.begin(), group.wanted.end());
        patches.insert(patches.end(), group.found.begin(), group.found.end());
    }
    return patches;
}

/// Each test is dearer than the last, and sees fewer patches: the same paths, the same growth, the same lines.
std::vector<Group> nominate(const Group& all, Blobs& blobs) {
    const auto outline = [&](const Patch& patch) { return blobs.outline(patch); };
    std::vector<Group> groups = narrow({all}, [](const Patch& patch) { return patch.paths; });
    blobs.measure(members(groups));
    groups = narrow(groups, outline);
    blobs.read(members(groups));
    return narrow(groups, outline);
}

} // namespace

std::vector<Step> steps_of(const CommitGraph& graph, const Strings& commits) {
    std::vector<Step> steps;
    for (const std::string& commit : commits) {
        if (const Strings& parents = graph.parents(commit); parents.size() == 1) {
            steps.push_back({parents[0], commit});
        }
    }
    return steps;
}

std::map<Step, Replays> find_replays(const git::Git& git, const std::vector<Step>& wanted,
                                     const std::vector<Step>& commits) {
    std::vector<Step> steps = wanted;
    steps.insert(steps.end(), commits.begin(), commits.end());
    std::vector<Patch> patches = read_patches(git, steps);
    std::map<Step, Replays> replays;
    for (std::size_t index = 0; index < wanted.size(); ++index) {
        replays[wanted[index]].empty = patches.at(index).edits.empty();
        patches.push_back(opposite(patches[index]));
    }
    Group all;
    for (std::size_t index = 0; index < patches.size(); ++index) {
        if (!patches[index].edits.empty()) {
            (index < wanted.size() || index >= steps.size() ? all.wanted : all.found).push_back(&patches[index]);
        }
    }
    Blobs blobs(git);
    const auto replay = [&](const Edit& edit, const Edit& other) { return blobs.replays(edit, other); };
    for (const Group& group : nominate(all, blobs)) {
        for (const Patch* patch : group.wanted) {
            const std::size_t index = patch - patches.data();
            Replays& result = replays[wanted[index % steps.size()]];
            for (const Patch* found : group.found) {
                if (std::ranges::equal(patch->edits, found->edits, replay)) {
                    (index < steps.size() ? result.made_by : result.undone_by)
                        .push_back(steps[found - patches.data()].to);
                }
            }
        }
    }
    return replays;
}

} // namespace roost::workspace
