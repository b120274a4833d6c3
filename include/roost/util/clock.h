#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace roost {

using namespace std::chrono_literals;
using Duration = std::chrono::milliseconds;

/// Milliseconds since the Unix epoch. Zero means never.
using Time = std::int64_t;

Time now();

/// `2027-01-02T18:12:04.120Z`.
std::string format_time(Time time);

/// Reads what `format_time` writes; zero for anything else.
Time parse_time(std::string_view text);

/// A span in milliseconds, in its largest unit: `12s`, `5m`, `3h`, `9d`.
std::string format_age(std::int64_t span);

} // namespace roost
