#pragma once

#include <format>
#include <string>

namespace roost {

std::string formatted_erased(std::string_view pattern, std::format_args arguments);

/// `std::format`, with its engine compiled once. Compiling it in every file would double the time of a build.
template <class... Arguments>
std::string formatted(std::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
    return formatted_erased(pattern.get(), std::make_format_args(arguments...));
}

} // namespace roost
