#include "roost/util/clock.h"

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "roost/util/format.h"

namespace roost {

Time now() {
    return std::chrono::duration_cast<Duration>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string format_time(Time time) {
    const std::time_t seconds = time / 1000;
    std::tm utc{};
    gmtime_r(&seconds, &utc);
    return formatted("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
                     utc.tm_hour, utc.tm_min, utc.tm_sec, time % 1000);
}

Time parse_time(std::string_view text) {
    std::tm utc{};
    int milliseconds = 0;
    if (std::sscanf(std::string(text).c_str(), "%4d-%2d-%2dT%2d:%2d:%2d.%3d", &utc.tm_year, &utc.tm_mon, &utc.tm_mday,
                    &utc.tm_hour, &utc.tm_min, &utc.tm_sec, &milliseconds) < 6) {
        return 0;
    }
    utc.tm_year -= 1900;
    utc.tm_mon -= 1;
    return Time{timegm(&utc)} * 1000 + milliseconds;
}

std::string format_age(std::int64_t span) {
    const std::int64_t seconds = std::max<std::int64_t>(span, 0) / 1000;
    if (seconds < 60) {
        return formatted("{}s", seconds);
    }
    if (seconds < 3600) {
        return formatted("{}m", seconds / 60);
    }
    return seconds < 86400 ? formatted("{}h", seconds / 3600) : formatted("{}d", seconds / 86400);
}

} // namespace roost
