#include "roost/workspace/spare_stock.h"

#include <sys/stat.h>

#include "roost/util/error.h"
#include "roost/util/json.h"
#include "roost/util/paths.h"
#include "roost/workspace/spare.h"

namespace roost::workspace {
namespace {

constexpr auto unused_lifetime = std::chrono::days(7);
constexpr std::uintmax_t disk_reserve = std::uintmax_t{2} << 30;

/// A start updates this many files in a small part of the time that it takes anyway.
constexpr std::size_t tolerated_lag = 200;

struct Order {
    std::string project;
    std::string common_dir;
    std::string dir;
    std::string revision;
    int folder_mode = 0; ///< of the last tree, which shows the user's umask
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, project, common_dir, dir, revision, folder_mode)

/// The rename takes it from under any start that wants it.
void discard(const fs::path& spare) {
    std::error_code taken;
    fs::rename(spare, spare.parent_path() / ("spent-" + random_hex(8)), taken);
}

void delete_all_but_ready(const fs::path& dir) {
    for (const fs::path& entry : list_dir(dir)) {
        if (!entry.filename().native().starts_with("ready-")) {
            fs::remove_all(entry);
        }
    }
}

std::uintmax_t checkout_size(const git::Git& git, const std::string& commit) {
    constexpr std::uintmax_t block = 4096;
    std::uintmax_t total = 0;
    for (const std::string& size : split(git.output({"ls-tree", "-r", "--format=%(objectsize)", commit}), '\n')) {
        total += (parse_integer(size).value_or(0) / block + 1) * block;
    }
    return total;
}

/// False if the repository is to have no spares.
bool restock(const Order& order) {
    const std::int64_t wanted = config::load_settings(order.project).spares;
    const auto free_space = [&] { return fs::space(fs::path(order.dir).parent_path()).available; };
    if (wanted == 0 || !path_taken(order.common_dir) || free_space() < disk_reserve) {
        return false;
    }
    const git::Git git = git::Git(order.project).with_env("GIT_TERMINAL_PROMPT", "0");
    const auto commit = git.resolve_commit(order.revision);
    const std::string conditions = checkout_conditions(git, order.common_dir);
    if (!commit || conditions.empty()) {
        return false;
    }
    std::int64_t kept = 0;
    std::vector<fs::path> outdated;
    for (const fs::path& spare : ready_spares(order.dir)) {
        const auto label = read_label(spare);
        const auto lag =
            label && label->conditions == conditions ? paths_to_update(git, label->commit, *commit) : std::nullopt;
        if (!lag || lag->size() > tolerated_lag || ++kept > wanted) {
            outdated.push_back(spare);
        }
    }
    // An outdated spare may still be better than none, so it stays until its successor is ready.
    for (; kept < wanted && free_space() > disk_reserve + 2 * checkout_size(git, *commit); ++kept) {
        build_spare(order.dir, order.common_dir, *commit);
    }
    std::ranges::for_each(outdated, discard);
    return true;
}

void withdraw(const fs::path& order_file, const Order& order) {
    std::ranges::for_each(ready_spares(order.dir), discard);
    delete_all_but_ready(order.dir);
    std::error_code error;
    fs::remove(order.dir, error);
    fs::remove(order_file);
}

void tend(const fs::path& order_file) {
    const Order order = parse_json(read_file(order_file), order_file).get<Order>();
    if (!fs::path(order.dir).filename().native().starts_with(".spares-")) {
        throw Error(order_file.string() + " is damaged");
    }
    try {
        umask(~order.folder_mode & 0777);
        delete_all_but_ready(order.dir);
        if (fs::file_time_type::clock::now() - fs::last_write_time(order_file) > unused_lifetime || !restock(order)) {
            return withdraw(order_file, order);
        }
        delete_all_but_ready(order.dir);
    } catch (const std::exception&) {
        // The next start orders again, so a build that cannot succeed is not tried for ever.
        withdraw(order_file, order);
        throw;
    }
}

} // namespace

fs::path spare_orders_dir() {
    return state_dir() / "spares";
}

bool order_spares(const git::Repository& repository, const config::Settings& settings, const std::string& revision,
                  const fs::path& tree) {
    const fs::path dir = spares_dir(tree.parent_path(), repository.common_dir);
    const fs::path file = spare_orders_dir() / fingerprint(dir.native());
    if (settings.spares == 0 || !is_large(repository.common_dir)) {
        return path_taken(file);
    }
    make_private_dir(spare_orders_dir());
    write_file(file, dump_json(Order{repository.project, repository.common_dir, dir, revision,
                                     static_cast<int>(fs::status(tree).permissions())}));
    return true;
}

Strings tend_spares() {
    const FileLock lock(make_private_dir(run_dir()) / "spares.lock");
    Strings problems;
    for (const fs::path& file : list_dir(spare_orders_dir())) {
        try {
            if (!file.filename().native().starts_with('.')) {
                tend(file);
            }
        } catch (const std::exception& error) {
            fs::remove(file);
            problems.emplace_back(error.what());
        }
    }
    return problems;
}

} // namespace roost::workspace
