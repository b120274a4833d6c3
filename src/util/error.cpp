#include "roost/util/error.h"

#include <cerrno>
#include <system_error>

namespace roost {

void throw_errno(const std::string& what) {
    const std::string cause = std::generic_category().message(errno);
    throw Error(what + ": " + cause);
}

} // namespace roost
