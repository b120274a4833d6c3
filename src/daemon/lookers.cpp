#include "roost/daemon/lookers.h"

namespace roost::daemon {

void on_look(Listener& listener, const std::function<void(const Environment&)>& callback) {
    for (const char* op : {"list", "table", "subscribe", "look"}) {
        listener.observe(op, [callback](const Json& request) {
            if (request.contains("forge")) {
                callback(request["forge"].get<Environment>());
            }
        });
    }
}

} // namespace roost::daemon
