#include "roost/workspace/spare_seal.h"

#include <atomic>
#include <cstring>
#include <fcntl.h>
#include <set>
#include <thread>

#include "roost/util/error.h"
#include "roost/util/process.h"
#include "roost/workspace/tree_files.h"

namespace roost::workspace {
namespace {

/// For each folder: its path and then the names of its files, each ended by NUL, and one more NUL.
void list_folder(const fs::path& tree, const fs::path& folder, std::string& listing) {
    std::vector<fs::path> inner;
    listing += folder.native() + '\0';
    for (const fs::directory_entry& entry : fs::directory_iterator(tree / folder)) {
        if (!entry.is_symlink() && entry.is_directory()) {
            inner.push_back(folder / entry.path().filename());
        } else {
            listing += entry.path().filename().native() + '\0';
        }
    }
    listing += '\0';
    for (const fs::path& next : inner) {
        list_folder(tree, next, listing);
    }
}

std::uint64_t stamp_in(const Fd& folder, const char* name) {
    struct stat status{};
    if (fstatat(folder.get(), name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        throw_errno(name);
    }
    return stamp_of(status);
}

/// A name that was added to the folder shows in the folder's own stamp.
std::uint64_t stamp_folder(const Fd& tree, const char* entry) {
    const Fd folder(openat(tree.get(), entry, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    std::uint64_t sum = stamp_in(folder, ".");
    for (const char* name = entry + std::strlen(entry) + 1; *name != '\0'; name += std::strlen(name) + 1) {
        sum += stamp_in(folder, name);
    }
    return sum;
}

std::set<std::string> folders_above(const Strings& paths) {
    std::set<std::string> folders{"."};
    for (const std::string& path : paths) {
        for (std::string folder = "./" + path + "/"; folders.insert(folder.erase(folder.rfind('/'))).second;) {
        }
    }
    return folders;
}

} // namespace

void write_listing(const fs::path& spare) {
    std::string listing;
    list_folder(spare / "tree", ".", listing);
    write_file(spare / "listing", listing);
}

std::future<std::uint64_t> compute_seal(const fs::path& spare, const Strings& changing) {
    const Fd top = open_file(spare, O_RDONLY | O_DIRECTORY);
    Fd tree = open_file(spare / "tree", O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    std::uint64_t sum = stamp_in(top, "index") + stamp_in(top, "filtered") + stamp_in(top, "listing");
    std::string listing = read_file(spare / "listing");
    const std::set<std::string> urgent = folders_above(changing);
    const std::string_view end_of_folder("\0\0", 2);
    std::vector<std::size_t> later;
    for (std::size_t at = 0, end = 0; (end = listing.find(end_of_folder, at)) != std::string::npos; at = end + 2) {
        urgent.contains(&listing[at]) ? void(sum += stamp_folder(tree, &listing[at])) : later.push_back(at);
    }
    return std::async(std::launch::async, [sum, later, listing = std::move(listing), tree = std::move(tree)] {
        std::atomic<std::uint64_t> total = sum;
        // One core is left to git.
        parallel_for(
            later.size(), [&](std::size_t index) { total += stamp_folder(tree, &listing[later[index]]); },
            std::clamp(std::thread::hardware_concurrency(), 2U, 9U) - 1);
        return total.load();
    });
}

} // namespace roost::workspace
