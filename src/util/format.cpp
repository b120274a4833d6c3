#include "roost/util/format.h"

namespace roost {

std::string formatted_erased(std::string_view pattern, std::format_args arguments) {
    return std::vformat(pattern, arguments);
}

} // namespace roost
