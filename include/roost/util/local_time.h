#pragma once

#include "roost/util/clock.h"

namespace roost {

/// `2027-01-02 19:12:04`, in the user's time zone.
std::string format_local_time(Time time);

} // namespace roost
