#pragma once

#include <cstdint>
#include <functional>

#include "roost/util/files.h"

namespace roost {

/// Hands over each whole line from byte `offset` on, without holding the file in memory, and returns the offset after
/// the last. A line still being written is left for the next call. A missing file has no lines.
std::uint64_t read_lines(const fs::path& path, std::uint64_t offset,
                         const std::function<void(std::string_view)>& on_line);

/// Zero if there is no such file.
std::uint64_t size_of_file(const fs::path& path);

} // namespace roost
