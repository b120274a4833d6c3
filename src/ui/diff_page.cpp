#include <algorithm>
#include <array>
#include <charconv>

#include "roost/ui/characters.h"
#include "roost/ui/pages.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

/// Past these the card points to the viewer, so that a generated file cannot slow the keys.
constexpr std::size_t most_lines_of_a_file = 2000;
constexpr std::size_t most_lines = 10'000;
constexpr std::size_t most_files = 1000;
constexpr std::size_t longest_line = 1000;

struct File {
    std::string path;
    std::string_view remark;
    std::int64_t added = 0;
    std::int64_t removed = 0;
    std::size_t size = 0; ///< of its hunks, in lines
    Strings body;         ///< the first of those
};

/// From `diff --git a/PATH b/PATH`. The halves are equal but for a rename, whose own header names the file.
std::string_view path_in_header(std::string_view names) {
    std::string_view path = names.substr(std::min(names.size() / 2 + 1, names.size()));
    if (path.size() > 1 && path.starts_with('"')) {
        path = path.substr(1, path.size() - 2);
    }
    return path.substr(path.find('/') + 1);
}

void read_header(std::string_view line, File& file) {
    constexpr std::string_view renamed = "rename to ";
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> remarks{{{"new file", "new"},
                                                                                    {"deleted file", "deleted"},
                                                                                    {renamed, "renamed"},
                                                                                    {"Binary", "binary"},
                                                                                    {"GIT binary", "binary"},
                                                                                    {"new mode", "mode"}}};
    for (const auto& [start, remark] : remarks) {
        file.remark = line.starts_with(start) ? remark : file.remark;
    }
    file.path = line.starts_with(renamed) ? line.substr(renamed.size()) : file.path;
}

std::vector<File> read_files(std::string_view patch) {
    constexpr std::string_view start = "diff --git ";
    std::vector<File> files;
    std::size_t kept = 0;
    while (!patch.empty()) {
        const std::string_view line = patch.substr(0, patch.find('\n'));
        patch.remove_prefix(std::min(line.size() + 1, patch.size()));
        if (line.starts_with(start)) {
            files.push_back({std::string(path_in_header(line.substr(start.size())))});
        } else if (!files.empty() && files.back().size == 0 && !line.starts_with("@@")) {
            read_header(line, files.back());
        } else if (!files.empty()) {
            File& file = files.back();
            file.added += line.starts_with('+') ? 1 : 0;
            file.removed += line.starts_with('-') ? 1 : 0;
            if (++file.size <= most_lines_of_a_file && ++kept <= most_lines) {
                file.body.emplace_back(line.substr(0, longest_line));
            }
        }
    }
    return files;
}

/// Its path, cut at the front, then `filler` up to its counts at the right edge.
Line file_line(const File& file, int width, Style style, std::string_view filler) {
    Line counts = line_counts(file.added, file.removed);
    counts.insert(counts.begin(), {file.remark.empty() ? " " : formatted(" {} ", file.remark), ink::magenta});
    const int room = width - width_of(counts) - 1;
    std::string path = printable(file.path);
    if (const int excess = width_of(path) - room; excess > 0) {
        path = "…" + path.substr(fitting(path, excess + 2).size());
    }
    Line line{{path, style}, {" ", ink::faint}};
    for (int left = room - width_of(path); left > 0; --left) {
        line.back().text += filler;
    }
    line.insert(line.end(), counts.begin(), counts.end());
    return line;
}

/// An escape is spelled out: dropping its sequence would hide text from a reviewer.
std::string shown(std::string_view line) {
    return replace_all(printable(replace_all(line, "\x1b", "^[")), "\t", "    ");
}

void add_hunks(Page& page, const File& file) {
    std::int64_t number = 0;
    for (const std::string_view line : file.body) {
        if (line.starts_with("@@")) {
            std::from_chars(line.data() + line.find('+') + 1, line.data() + line.size(), number);
            page.stops.push_back(static_cast<int>(page.lines.size()) - 1);
            page.lines.push_back({{shown(line), ink::cyan}});
        } else if (line.starts_with('-') || line.starts_with('\\')) {
            page.lines.push_back({{"     " + shown(line), line[0] == '-' ? ink::red : ink::faint}});
        } else {
            page.lines.push_back({{formatted("{:4} ", number++), ink::faint},
                                  {shown(line), line.starts_with('+') ? ink::green : ink::plain}});
        }
    }
}

Line left_out(std::size_t count, std::string_view noun) {
    return {{formatted("… {}; D opens the whole diff", count_of(count, noun)), ink::faint}};
}

Page diff_page(const std::vector<File>& files, std::size_t total, const std::string& warnings, int width) {
    Page page = warnings.empty() ? Page() : notice(warnings, ink::yellow)(width);
    for (std::size_t index = 0; total > 1 && index < files.size(); ++index) {
        page.lines.push_back(file_line(files[index], width, ink::plain, " "));
    }
    if (total > files.size()) {
        page.lines.push_back(left_out(total - files.size(), "more file"));
    }
    for (const File& file : files) {
        page.lines.resize(page.lines.size() + (total > 1 ? 1 : 0));
        page.sections.push_back(static_cast<int>(page.lines.size()));
        page.lines.push_back(file_line(file, width, ink::strong, "─"));
        add_hunks(page, file);
        if (file.size > file.body.size()) {
            page.lines.push_back(left_out(file.size - file.body.size(), "more line"));
        }
    }
    return page;
}

} // namespace

Content diff_content(std::string_view patch, const std::string& warnings) {
    const auto files = std::make_shared<std::vector<File>>(read_files(patch));
    const std::size_t total = files->size();
    files->resize(std::min(total, most_files));
    if (total == 0) {
        return notice(warnings.empty() ? "No changes." : warnings);
    }
    return [=](int width) { return diff_page(*files, total, warnings, width); };
}

} // namespace roost::ui
