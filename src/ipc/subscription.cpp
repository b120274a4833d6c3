#include "roost/ipc/subscription.h"

#include "roost/forge/forge.h"
#include "roost/ipc/client.h"
#include "roost/util/json.h"

namespace roost::ipc {

void Fleet::apply(const Json& update) {
    if (update.value("whole", false)) {
        agents.clear();
    }
    for (const Json& item : update.at("agents")) {
        store::AgentView view = item;
        const std::string id = view.id;
        agents[id] = std::move(view);
    }
    for (const Json& id : update.at("removed")) {
        agents.erase(id.get<std::string>());
    }
}

Subscription::Subscription(loop::Callback on_change) : m_on_change(std::move(on_change)) {
    connect();
}

void Subscription::connect() {
    const auto on_line = [this](std::string_view line) {
        if (line == ask_again) {
            return retry();
        }
        m_fleet.apply(parse_reply(line));
        if (!std::exchange(m_connected, true)) {
            keep_looking();
        }
        m_on_change();
    };
    try {
        m_stream.emplace(open_stream("subscribe", {{"forge", forge::credentials()}}).release(), max_message, on_line,
                         [this] { retry(); });
    } catch (const Error&) {
        m_retry.start(2s, [this] { connect(); });
    }
}

void Subscription::keep_looking() {
    m_retry.start(10s, [this] {
        keep_looking();
        open_stream("look", {{"forge", forge::credentials()}});
    });
}

void Subscription::retry() {
    m_stream.reset();
    m_connected = false;
    m_retry.start(200ms, [this] { connect(); });
    m_on_change();
}

} // namespace roost::ipc
