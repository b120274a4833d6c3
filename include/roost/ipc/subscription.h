#pragma once

#include <map>

#include "roost/store/view.h"
#include "roost/util/loop.h"

namespace roost::ipc {

/// The fleet as the `subscribe` op tells it. Each line is `{"agents": [VIEW...], "removed": [ID...], "whole": BOOL}`;
/// the first is whole, and the rest carry changes.
struct Fleet {
    std::map<std::string, store::AgentView> agents;

    void apply(const Json& update);
};

/// Follows the fleet on the event loop, and reconnects when the daemon restarts.
class Subscription {
public:
    /// `on_change` comes after each update, and when the connection drops.
    explicit Subscription(loop::Callback on_change);

    const Fleet& fleet() const { return m_fleet; }
    bool connected() const { return m_connected; }

private:
    loop::Callback m_on_change;
    Fleet m_fleet;
    bool m_connected = false;
    std::optional<loop::LineStream> m_stream;
    loop::Timer m_retry;

    void connect();
    void retry();

    /// The daemon asks the forge only while a person looks.
    void keep_looking();
};

} // namespace roost::ipc
