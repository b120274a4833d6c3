#include "roost/workspace/clashes.h"

#include <algorithm>
#include <array>

#include "roost/git/content.h"
#include "roost/git/objects.h"

namespace roost::workspace {
namespace {

using git::Change;
using git::Version;

/// Larger files that both sides changed count as a clash unread.
constexpr std::size_t max_merged_file = 32 << 20;

std::string_view folder_of(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return slash == std::string_view::npos ? "" : path.substr(0, slash);
}

/// One side's changes, ready to be looked up.
struct Side {
    std::map<std::string, Change> by_source;
    std::map<std::string, Change> by_result;
    std::set<std::string, std::less<>> moved_folders; ///< gone, with files renamed out of them

    explicit Side(const git::Changes& changes) {
        std::set<std::string, std::less<>> gone;
        for (const Change& change : changes) {
            if (change.before.is_folder() && change.before.path != change.after.path) {
                gone.insert(change.before.path);
            }
            if (change.before.exists() && !change.before.is_folder()) {
                by_source[change.before.path] = change;
            }
            if (change.after.exists() && !change.after.is_folder()) {
                by_result[change.after.path] = change;
            }
        }
        for (const auto& [path, change] : by_source) {
            for (auto folder = folder_of(path); change.renamed() && gone.contains(folder); folder = folder_of(folder)) {
                moved_folders.emplace(folder);
            }
        }
    }
};

bool same(const Version& one, const Version& other) {
    return one.id == other.id && one.mode == other.mode;
}

/// A file whose content both sides changed.
struct Overlay {
    std::size_t match;
    std::string path;
    std::array<std::string, 3> blobs; ///< base, left, right
};

/// Judges one match as far as names can tell.
class Judge {
public:
    Judge(const Match& match, std::size_t number, Paths& clashes, std::vector<Overlay>& overlays)
        : m_match(match), m_number(number), m_clashes(clashes), m_overlays(overlays) {}

    void compare(const Side& left, const Side& right) {
        for (const auto& [path, change] : left.by_source) {
            const auto other = right.by_source.find(path);
            if (other != right.by_source.end() && counts(m_match.left_paths, change) &&
                counts(m_match.right_paths, other->second)) {
                compare_edits(change, other->second);
            }
        }
        compare_places(left, m_match.left_paths, right, m_match.right_paths);
        compare_places(right, m_match.right_paths, left, m_match.left_paths);
    }

private:
    const Match& m_match;
    std::size_t m_number;
    Paths& m_clashes;
    std::vector<Overlay>& m_overlays;

    static bool counts(const Paths* own, const Change& change) {
        return own == nullptr || own->contains(change.before.path) || own->contains(change.after.path);
    }

    /// Both changed the same file of the base.
    void compare_edits(const Change& left, const Change& right) {
        const Version& base = left.before;
        const bool two_names = left.renamed() && right.renamed() && left.after.path != right.after.path;
        const bool retyped = left.after.is_file() != right.after.is_file();
        if (two_names || retyped || left.after.exists() != right.after.exists()) {
            m_clashes.insert(base.path);
            return;
        }
        if (same(left.after, right.after) || same(left.after, base) || same(right.after, base)) {
            return;
        }
        const std::string& path = left.renamed() ? left.after.path : right.after.path;
        if (!left.after.is_file() || !right.after.is_file()) {
            m_clashes.insert(path);
        } else if (left.after.id != right.after.id && left.after.id != base.id && right.after.id != base.id) {
            m_overlays.push_back({m_number, path, {base.id, left.after.id, right.after.id}});
        }
    }

    /// Whether what one side puts somewhere finds that place taken or moved by the other.
    void compare_places(const Side& side, const Paths* own, const Side& other, const Paths* others_own) {
        for (const auto& [path, change] : side.by_result) {
            if (change.before.path == path || !counts(own, change)) {
                continue;
            }
            const auto rival = other.by_result.find(path);
            if (rival != other.by_result.end() && counts(others_own, rival->second)) {
                compare_arrivals(change, rival->second);
            }
            for (std::string folder(folder_of(path)); !folder.empty(); folder = std::string(folder_of(folder))) {
                const bool theirs = others_own == nullptr || others_own->contains(folder);
                if (theirs && other.by_result.contains(folder)) {
                    m_clashes.insert(folder);
                } else if (theirs && folder == folder_of(path) && other.moved_folders.contains(folder)) {
                    m_clashes.insert(path);
                }
            }
        }
    }

    void compare_arrivals(const Change& one, const Change& other) {
        const bool one_file = one.before.exists() && one.before.path == other.before.path;
        if (one_file || same(one.after, other.after)) {
            return;
        }
        if (one.after.is_file() && one.after.mode == other.after.mode) {
            m_overlays.push_back({m_number, one.after.path, {"", one.after.id, other.after.id}});
        } else {
            m_clashes.insert(one.after.path);
        }
    }
};

/// The `merge` attribute of each path.
std::map<std::string, std::string> merge_attributes(const git::Git& git, const std::vector<Overlay>& overlays) {
    Paths paths;
    for (const Overlay& overlay : overlays) {
        paths.insert(overlay.path);
    }
    const Strings fields =
        split(git.output({"check-attr", "-z", "--stdin", "merge"}, git::terminated({paths.begin(), paths.end()}, '\0')),
              '\0');
    std::map<std::string, std::string> attributes;
    for (std::size_t i = 0; i + 2 < fields.size(); i += 3) {
        attributes[fields[i]] = fields[i + 2];
    }
    return attributes;
}

std::map<std::string, std::string> read_blobs(const git::Git& git, const std::vector<Overlay>& overlays) {
    std::set<std::string> ids;
    for (const Overlay& overlay : overlays) {
        ids.insert(overlay.blobs.begin(), overlay.blobs.end());
    }
    ids.erase("");
    for (const auto& [id, size] : git::object_sizes(git, ids)) {
        if (size > max_merged_file) {
            ids.erase(id);
        }
    }
    auto blobs = git::read_objects(git, ids);
    blobs[""] = "";
    return blobs;
}

void merge_overlays(const git::Git& git, const std::vector<Overlay>& overlays, std::vector<Paths>& clashes) {
    auto attributes = merge_attributes(git, overlays);
    const auto blobs = read_blobs(git, overlays);
    std::map<std::array<std::string, 3>, bool> merged;
    const auto merges = [&](const std::array<std::string, 3>& ids) {
        const auto [entry, is_new] = merged.try_emplace(ids, false);
        if (is_new && std::ranges::all_of(ids, [&](const std::string& id) { return blobs.contains(id); })) {
            entry->second = git::merge_text(blobs.at(ids[0]), blobs.at(ids[1]), blobs.at(ids[2])).has_value();
        }
        return entry->second;
    };
    for (const Overlay& overlay : overlays) {
        const std::string& driver = attributes[overlay.path];
        if (driver == "unset" || driver == "binary" || (driver != "union" && !merges(overlay.blobs))) {
            clashes[overlay.match].insert(overlay.path);
        }
    }
}

} // namespace

Paths touched_paths(const git::Changes& changes) {
    const Side side(changes);
    Paths paths(side.moved_folders.begin(), side.moved_folders.end());
    for (const auto* files : {&side.by_source, &side.by_result}) {
        for (const auto& file : *files) {
            paths.insert(file.first);
        }
    }
    return paths;
}

bool overlap(const Paths& one, const Paths& other) {
    if (one.size() > other.size()) {
        return overlap(other, one);
    }
    return std::ranges::any_of(one, [&](const std::string& path) {
        const auto below = other.lower_bound(path + '/');
        bool found = below != other.end() && below->starts_with(path + '/');
        for (std::string_view above = path; !found && !above.empty(); above = folder_of(above)) {
            found = other.contains(std::string(above));
        }
        return found;
    });
}

std::vector<Paths> find_clashes(const git::Git& git, const std::vector<Match>& matches) {
    std::vector<git::TreePair> pairs;
    for (const Match& match : matches) {
        pairs.insert(pairs.end(), {{match.base, match.left}, {match.base, match.right}});
    }
    std::map<git::TreePair, Side> sides;
    for (const auto& [pair, changes] : git::compare_trees(git, pairs)) {
        sides.emplace(pair, changes);
    }
    std::vector<Paths> clashes(matches.size());
    std::vector<Overlay> overlays;
    for (std::size_t i = 0; i < matches.size(); ++i) {
        Judge(matches[i], i, clashes[i], overlays).compare(sides.at(pairs[2 * i]), sides.at(pairs[2 * i + 1]));
    }
    if (!overlays.empty()) {
        merge_overlays(git, overlays, clashes);
    }
    return clashes;
}

} // namespace roost::workspace
