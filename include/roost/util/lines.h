#pragma once

#include <cstdint>
#include <functional>

#include "roost/util/files.h"
#include "roost/util/json_fwd.h"

namespace roost {

/// Hands over each whole line from byte `offset` on, without holding the file in memory, and returns the offset after
/// the last. A line still being written is left for the next call. A missing file has no lines.
std::uint64_t read_lines(const fs::path& path, std::uint64_t offset,
                         const std::function<void(std::string_view)>& on_line);

/// One line of a file of JSON lines; null if it is damaged.
Json parse_line(std::string_view line);

/// Up to `count` bytes from `offset` on; none if the file is missing.
std::string read_bytes(const fs::path& path, std::uint64_t offset, std::size_t count);

/// A fingerprint of the last few bytes before `offset`: while it stays the same, the file has only grown.
std::string fingerprint_before(const fs::path& path, std::uint64_t offset);

/// Zero if there is no such file.
std::uint64_t size_of_file(const fs::path& path);

} // namespace roost
