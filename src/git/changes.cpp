#include "roost/git/changes.h"

#include "roost/util/error.h"

namespace roost::git {
namespace {

/// Takes the text before `end` off the front.
std::string_view take(std::string_view& text, char end) {
    const std::size_t size = text.find(end);
    if (size == std::string_view::npos) {
        throw Error("git's list of changes was cut short");
    }
    const std::string_view piece = text.substr(0, size);
    text.remove_prefix(size + 1);
    return piece;
}

/// Reads records of the form `:MODE MODE ID ID STATUS\0PATH\0`, where a rename has a second path.
Changes take_changes(std::string_view& text) {
    Changes changes;
    while (text.starts_with(':')) {
        const Strings fields = split(take(text, '\0').substr(1), ' ');
        const char status = fields.at(4).at(0);
        const std::string first(take(text, '\0'));
        const std::string second = status == 'R' ? std::string(take(text, '\0')) : first;
        changes.push_back({.before = status == 'A' ? Version{} : Version{first, fields[0], fields[2]},
                           .after = status == 'D' ? Version{} : Version{second, fields[1], fields[3]}});
    }
    return changes;
}

/// Reads `ADDED\tREMOVED\tPATH\0`. A rename's path is empty, and its two paths follow.
void take_counts(std::string_view& text, Change& change) {
    const auto added = parse_integer(take(text, '\t'));
    change.binary = !added;
    change.added = added.value_or(0);
    change.removed = parse_integer(take(text, '\t')).value_or(0);
    if (take(text, '\0').empty()) {
        take(text, '\0');
        take(text, '\0');
    }
}

std::string diff_trees(const Git& git, const Strings& more, std::string input = {}) {
    Strings args{"-c", "diff.suppressBlankEmpty=false", "diff-tree", "-r", "--ignore-submodules=none"};
    append(args, more);
    return git.output(args, std::move(input));
}

} // namespace

std::string_view Change::kind() const {
    if (!before.exists()) {
        return "added";
    }
    if (!after.exists()) {
        return "deleted";
    }
    return renamed() ? "renamed" : "modified";
}

Changes list_changes(const Git& git, const std::string& from, const std::string& to) {
    const std::string output = diff_trees(git, {"-z", "--no-renames", from, to, "--"});
    std::string_view text = output;
    return take_changes(text);
}

Changes count_changes(const Git& git, const std::string& from, const std::string& to) {
    const std::string output = diff_trees(git, {"-z", "-M", "--raw", "--numstat", from, to, "--"});
    std::string_view text = output;
    Changes changes = take_changes(text);
    for (Change& change : changes) {
        take_counts(text, change);
    }
    return changes;
}

LineCounts total_lines(const Changes& changes) {
    LineCounts total;
    for (const Change& change : changes) {
        total.added += change.added;
        total.removed += change.removed;
    }
    return total;
}

std::map<TreePair, Changes> compare_trees(const Git& git, const std::vector<TreePair>& pairs) {
    std::map<TreePair, Changes> found;
    std::string input;
    for (const TreePair& pair : pairs) {
        if (found.try_emplace(pair).second) {
            input += pair.first + " " + pair.second + "\n";
        }
    }
    const std::string output = input.empty() ? "" : diff_trees(git, {"-z", "-M", "-t", "--stdin"}, input);
    for (std::string_view text = output; !text.empty();) {
        const Strings ids = split(take(text, '\n'), ' ');
        found[{ids.at(0), ids.at(1)}] = take_changes(text);
    }
    return found;
}

std::string make_patch(const Git& git, const std::string& from, const std::string& to, bool binary) {
    return diff_trees(git, {"-M", binary ? "--binary" : "--patch", from, to, "--"});
}

} // namespace roost::git
