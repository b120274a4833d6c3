#pragma once

#include "roost/config/settings.h"
#include "roost/store/record.h"

namespace roost::fleet {

/// Gives the record a block of ports that no other agent has. Its id must be claimed.
void assign_ports(const config::Settings& settings, store::Record& record);

} // namespace roost::fleet
