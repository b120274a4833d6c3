#include "roost/util/local_time.h"

#include <fmt/chrono.h>

namespace roost {

std::string format_local_time(Time time) {
    const std::time_t seconds = time / 1000;
    std::tm local{};
    localtime_r(&seconds, &local);
    return fmt::format("{:%Y-%m-%d %H:%M:%S}", local);
}

} // namespace roost
