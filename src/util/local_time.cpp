#include "roost/util/local_time.h"

#include <array>
#include <ctime>

namespace roost {

std::string format_local_time(Time time) {
    const std::time_t seconds = time / 1000;
    std::tm local{};
    localtime_r(&seconds, &local);
    std::array<char, 64> text;
    return {text.data(), std::strftime(text.data(), text.size(), "%F %T", &local)};
}

} // namespace roost
