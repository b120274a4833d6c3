#pragma once

#include <map>
#include <string_view>

namespace roost {

/// The files under `data/`, built into the binary, by their path below that folder.
const std::map<std::string_view, std::string_view>& embedded_files();

} // namespace roost
