#include "roost/workspace/spare.h"

#include <algorithm>
#include <set>
#include <thread>

#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/workspace/spare_seal.h"

namespace roost::workspace {
namespace {

// What a spare's folder holds.
constexpr const char* tree_folder = "tree";
constexpr const char* index_file = "index";
constexpr const char* filtered_file = "filtered"; // the paths that were left out
constexpr const char* label_file = "label";

constexpr std::string_view ready_prefix = "ready-";

/// It goes into the seal, so that a damaged label cannot pass the files off as another commit's.
std::uint64_t salt(const std::string& commit) {
    return std::stoull(fingerprint(commit), nullptr, 16);
}

/// The paths of the index that have no filter, and those that have one, each ended by NUL.
std::pair<std::string, std::string> split_by_filter(const git::Git& git) {
    const Strings answers =
        split(git.output({"check-attr", "--cached", "-z", "--stdin", "filter"}, git.output({"ls-files", "-z"})), '\0');
    std::pair<std::string, std::string> paths;
    for (std::size_t at = 0; at + 2 < answers.size(); at += 3) {
        (answers[at + 2] == "unspecified" || answers[at + 2] == "unset" ? paths.first : paths.second) +=
            answers[at] + '\0';
    }
    return paths;
}

/// Git reads again each file that is as new as the index, so let a second pass and date the index after them.
void age_index(const fs::path& index) {
    std::this_thread::sleep_for(Duration(1020 - now() % 1000));
    fs::last_write_time(index, fs::file_time_type::clock::now());
}

void bring_up_to_date(const fs::path& spare, const store::Tree& tree, const std::string& from, const Strings& changed) {
    const git::Git git = git::Git(tree.path).with_env("GIT_INDEX_FILE", spare / index_file);
    if (!changed.empty()) {
        git.output(
            {"-c", "core.splitIndex=false", "read-tree", "-m", "-u", "--no-recurse-submodules", from, tree.base});
    }
    const std::set<std::string> written(changed.begin(), changed.end());
    std::string missing;
    for (const std::string& path : split(read_file(spare / filtered_file), '\0')) {
        missing += written.contains(path) ? "" : path + '\0';
    }
    if (!missing.empty()) {
        git.output({"-c", "core.splitIndex=false", "checkout-index", "--index", "-z", "--stdin"}, missing);
    }
}

/// The index comes last, and in one step: a tree that has one is complete.
void install_index(const fs::path& index, const fs::path& admin_dir) {
    std::error_code other_disk;
    if (fs::rename(index, admin_dir / "index", other_disk); other_disk) {
        fs::copy_file(index, admin_dir / "index.new");
        fs::rename(admin_dir / "index.new", admin_dir / "index");
    }
}

} // namespace

fs::path spares_dir(const fs::path& trees, const fs::path& common_dir) {
    return trees / (".spares-" + fingerprint(common_dir.native()));
}

std::vector<fs::path> ready_spares(const fs::path& dir) {
    std::vector<fs::path> spares = list_dir(dir);
    std::erase_if(spares, [](const fs::path& spare) { return !spare.filename().native().starts_with(ready_prefix); });
    return spares;
}

fs::path taken_spare(const store::Tree& tree) {
    return tree.path.parent_path() / (".taken-" + tree.token);
}

bool is_large(const fs::path& common_dir) {
    constexpr std::uintmax_t large_index = 100'000; // about 1,500 files
    const auto is_large_index = [](const fs::path& file) {
        std::error_code error;
        return file.filename().native().contains("index") && fs::file_size(file, error) >= large_index && !error;
    };
    if (path_taken(common_dir / "index")) {
        return std::ranges::any_of(list_dir(common_dir), is_large_index);
    }
    return std::ranges::any_of(list_dir(common_dir / "worktrees"),
                               [&](const fs::path& admin_dir) { return is_large_index(admin_dir / "index"); });
}

std::string checkout_conditions(const git::Git& git, const fs::path& common_dir) {
    const std::string config =
        git.attempt(
               {"config", "-z", "--get-regexp",
                R"(^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|ignorestat|precomposeunicode|attributesfile|)"
                R"(sparsecheckout|protecthfs|protectntfs|usereplacerefs)|attr\.tree)$)"})
            .out;
    std::vector<fs::path> files{common_dir / "info/attributes", config_dir().parent_path() / "git/attributes",
                                "/etc/gitattributes"};
    for (const std::string& entry : split(config, '\0')) {
        if (entry.starts_with("core.attributesfile\n")) {
            files.push_back(git.dir() / expand_home(entry.substr(entry.find('\n') + 1)));
        }
        if (entry.starts_with("attr.tree") ||
            (entry.starts_with("core.sparsecheckout") && !entry.ends_with("\nfalse"))) {
            return {};
        }
    }
    std::string text = config + env("GIT_ATTR_NOSYSTEM") + env("GIT_ATTR_SOURCE");
    for (const fs::path& file : files) {
        text += '\0' + read_file_if_present(file).value_or("");
    }
    return fingerprint(text);
}

std::optional<Strings> paths_to_update(const git::Git& git, const std::string& from, const std::string& to) {
    const Outcome diff =
        from == to ? Outcome{}
                   : git.attempt({"diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", from, to});
    const Strings paths = split(diff.out, '\0');
    const auto is_attributes = [](const fs::path& path) { return path.filename() == ".gitattributes"; };
    return diff.ok() && std::ranges::none_of(paths, is_attributes) ? std::optional(paths) : std::nullopt;
}

std::optional<SpareLabel> read_label(const fs::path& spare) {
    const Strings lines = split(read_file_if_present(spare / label_file).value_or(""), '\n');
    if (lines.size() != 3 || lines[0].starts_with('-')) {
        return std::nullopt;
    }
    return SpareLabel{lines[0], lines[1], std::strtoull(lines[2].c_str(), nullptr, 10)};
}

void build_spare(const fs::path& dir, const fs::path& common_dir, const std::string& commit) {
    const std::string name = random_hex(8);
    const fs::path spare = dir / ("building-" + name);
    fs::create_directories(spare / tree_folder);
    const git::Git git = git::Git(spare / tree_folder)
                             .with_env("GIT_TERMINAL_PROMPT", "0")
                             .with_env("GIT_DIR", common_dir)
                             .with_env("GIT_WORK_TREE", spare / tree_folder)
                             .with_env("GIT_INDEX_FILE", spare / index_file);
    const std::string conditions = checkout_conditions(git, common_dir);
    const auto change_index = [&](const Strings& args, const std::string& input) {
        Strings all{"-c", "core.splitIndex=false",     "-c", "core.fsmonitor=false",
                    "-c", "core.untrackedCache=false", "-c", "core.hooksPath=/dev/null"};
        append(all, args);
        git.output(all, input);
    };
    change_index({"read-tree", "--no-recurse-submodules", commit}, "");
    const auto [plain, filtered] = split_by_filter(git);
    change_index({"checkout-index", "--index", "-z", "--stdin"}, plain);
    write_file(spare / filtered_file, filtered);
    write_listing(spare);
    age_index(spare / index_file);
    if (checkout_conditions(git, common_dir) != conditions) {
        throw Error("git's settings changed while a spare was being made");
    }
    write_file(spare / label_file,
               formatted("{}\n{}\n{}\n", commit, conditions, compute_seal(spare).get() + salt(commit)));
    fs::rename(spare, dir / (std::string(ready_prefix) + name));
}

TakenSpare::TakenSpare(const fs::path& common_dir, const store::Tree& tree)
    : m_common_dir(common_dir), m_dir(taken_spare(tree)) {
    for (const fs::path& spare : ready_spares(spares_dir(tree.path.parent_path(), common_dir))) {
        if (rename(spare.c_str(), m_dir.c_str()) == 0) {
            m_home = spare;
            m_look = std::async(std::launch::async, [this, base = tree.base] { return look(base); });
            return;
        }
    }
}

TakenSpare::~TakenSpare() {
    m_look = {};
    if (std::error_code error; !m_home.empty() && rename(m_dir.c_str(), m_home.c_str()) != 0) {
        fs::remove_all(m_dir, error);
    }
}

std::optional<TakenSpare::Look> TakenSpare::look(const std::string& base) const {
    const SpareLabel label = read_label(m_dir).value();
    const auto changed = paths_to_update(git::Git(m_common_dir), label.commit, base);
    return changed ? std::optional(Look{label, *changed, compute_seal(m_dir, *changed)}) : std::nullopt;
}

void TakenSpare::spoil() {
    m_home.replace_filename("spent-" + random_hex(8));
}

bool TakenSpare::try_fill(const store::Tree& tree) {
    const std::string conditions = checkout_conditions(git::Git(tree.path), m_common_dir);
    std::optional<Look> found = m_look.get();
    if (!found || conditions.empty() || found->label.conditions != conditions) {
        return false;
    }
    spoil();
    const fs::path files = m_dir / tree_folder;
    // The folder that git has just made shows the caller's umask.
    if (fs::status(files).permissions() != fs::status(tree.path).permissions()) {
        return false;
    }
    fs::rename(tree.path / ".git", files / ".git");
    fs::rename(files, tree.path);
    bring_up_to_date(m_dir, tree, found->label.commit, found->changed);
    if (found->seal.get() + salt(found->label.commit) != found->label.seal) {
        throw Error("the spare was touched");
    }
    install_index(m_dir / index_file, tree.admin_dir);
    return true;
}

bool TakenSpare::fill(const store::Tree& tree) {
    const std::string link = read_file(tree.path / ".git");
    try {
        return try_fill(tree);
    } catch (const std::exception&) {
        spoil();
        fs::rename(tree.path, m_dir / "failed");
        fs::create_directory(tree.path);
        write_file(tree.path / ".git", link);
        return false;
    }
}

} // namespace roost::workspace
