#pragma once

// Files going from one checkout to another. `path` is always relative, and no link on the way to it is followed.

#include <sys/stat.h>

#include "roost/util/files.h"

namespace roost::workspace {

/// What stands there itself; a link is not followed.
fs::file_type type_of(const fs::path& path);

/// Whether `other` has the bytes of the file `one`, or the target of the link `one`.
bool same_content(const fs::path& one, const fs::path& other);

/// Whether each folder on the way is there, and is a folder and not a link to one.
bool has_real_parents(const fs::path& root, const fs::path& path);

/// Makes the missing folders on the way, like those under `from`. False if a file or a link stands there.
bool make_parents(const fs::path& from, const fs::path& to, const fs::path& path);

/// Copies a file with its mode, as a reflink where possible, or a link as a link. `to` must not exist.
void copy_entry(const fs::path& from, const fs::path& to);

/// Removes a file or a link, and the folders that this leaves empty, but for `spared` and those above it.
void remove_entry(const fs::path& root, const fs::path& path, const fs::path& spared = {});

/// A number that changes with any write to, or replacement of, what `lstat` described.
std::uint64_t stamp_of(const struct stat& status);

} // namespace roost::workspace
