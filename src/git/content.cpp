#include "roost/git/content.h"

#include <dlfcn.h>

#include <git2.h>

#include "roost/util/error.h"
#include "roost/util/format.h"

namespace roost::git {
namespace {

// With its folder, since the one that the build found may be outside the loader's search path.
constexpr const char* library_file = ROOST_LIBGIT2_DIR "/libgit2.so." LIBGIT2_SOVERSION;

/// libgit2 is not linked, because loading it and all that it needs would slow the start of every command.
void* load_library() {
    void* library = dlopen(library_file, RTLD_LAZY);
    if (library == nullptr) {
        throw Error(formatted("cannot load libgit2: {}", dlerror()), "Install it, or build roost again.");
    }
    // Only the set-up for networks can fail, and buffers do not need it.
    reinterpret_cast<decltype(&git_libgit2_init)>(dlsym(library, "git_libgit2_init"))();
    return library;
}

void* find_symbol(const char* name) {
    static void* const library = load_library();
    return dlsym(library, name);
}

#define LIBGIT2(name) reinterpret_cast<decltype(&(name))>(find_symbol(#name))

void require(int status) {
    if (status < 0) {
        const git_error* error = LIBGIT2(git_error_last)();
        throw Error(formatted("libgit2 failed: {}", error != nullptr ? error->message : "out of memory"));
    }
}

/// As git tells it.
bool is_binary(std::string_view content) {
    return content.substr(0, 8000).find('\0') != std::string_view::npos;
}

git_merge_file_input merge_input(std::string_view content) {
    return {.version = GIT_MERGE_FILE_INPUT_VERSION, .ptr = content.data(), .size = content.size()};
}

} // namespace

std::optional<std::string> merge_text(std::string_view base, std::string_view ours, std::string_view theirs) {
    if (is_binary(base) || is_binary(ours) || is_binary(theirs)) {
        return std::nullopt;
    }
    const git_merge_file_input ancestor = merge_input(base);
    const git_merge_file_input first = merge_input(ours);
    const git_merge_file_input second = merge_input(theirs);
    git_merge_file_result result{};
    require(LIBGIT2(git_merge_file)(&result, &ancestor, &first, &second, nullptr));
    std::optional<std::string> merged;
    if (result.automergeable != 0) {
        merged = std::string_view(result.ptr, result.len);
    }
    LIBGIT2(git_merge_file_result_free)(&result);
    return merged;
}

} // namespace roost::git
