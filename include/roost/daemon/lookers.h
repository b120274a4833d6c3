#pragma once

#include "roost/daemon/listener.h"

namespace roost::daemon {

/// Calls back when a person looks at the fleet, with their `forge::credentials`: at each `ls`, and every few seconds
/// while a dashboard is open. A service that does its costly work only then costs an idle fleet nothing.
void on_look(Listener& listener, const std::function<void(const Environment&)>& callback);

} // namespace roost::daemon
