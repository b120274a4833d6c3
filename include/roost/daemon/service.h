#pragma once

#include <memory>

#include "roost/daemon/jobs.h"
#include "roost/daemon/listener.h"
#include "roost/daemon/roster.h"
#include "roost/daemon/tracker.h"
#include "roost/util/registry.h"

namespace roost::daemon {

/// What services share.
struct Context {
    SettingsCache& settings;
    Roster& roster;
    Tracker& tracker;
    Listener& listener;
    Jobs& jobs;
};

/// One feature of the daemon, in one file. Its constructor takes the `Context`, and adds ops, observers and timers.
/// Nothing in it may block the loop: git and other slow work go to `Jobs`.
class Service {
public:
    virtual ~Service() = default;

    /// The daemon stays while any service is busy.
    virtual bool busy() const { return false; }
};

using ServiceFactory = std::unique_ptr<Service> (*)(Context&);

/// `const RegisteredService registered{make_service<Notices>};`
using RegisteredService = Registered<ServiceFactory>;

template <class Kind>
std::unique_ptr<Service> make_service(Context& context) {
    return std::make_unique<Kind>(context);
}

} // namespace roost::daemon
