#pragma once

#include <string_view>

namespace roost {

std::string_view version();

} // namespace roost
