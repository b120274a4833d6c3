#pragma once

#include "roost/util/files.h"

// Descriptors to give to a child, and reading and writing them without waiting.
namespace roost {

void set_non_blocking(int fd);

inline constexpr std::size_t read_size = 65536;

/// Appends one read of up to `read_size` bytes. False at the end of input or on an error.
bool read_some(int fd, std::string& into);

/// An open file with this content and no name, to be read from its start.
Fd unnamed_file(std::string_view content = {});

/// The master of a new pseudo-terminal that neither echoes nor changes bytes. `ptsname` names its other end.
Fd open_raw_terminal();

} // namespace roost
