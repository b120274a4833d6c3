#include <array>
#include <atomic>

#include "roost/fleet/consent.h"
#include "roost/fleet/limits.h"
#include "roost/fleet/lookup.h"
#include "roost/tmux/server.h"
#include "roost/util/error.h"
#include "roost/util/format.h"

namespace roost::fleet {
namespace {

std::atomic<int>& grants(Act act) {
    static std::array<std::atomic<int>, 3> counts{};
    return counts.at(static_cast<std::size_t>(act));
}

std::string_view why_not(Consent consent) {
    if (consent == Consent::nobody_there) {
        return "it needs a person's approval, and nobody is attached to tmux";
    }
    return consent == Consent::refused ? "the person said no" : "it needs a person's approval, and nobody answered";
}

} // namespace

Granted::Granted(Act act) : m_act(act) {
    ++grants(m_act);
}

Granted::~Granted() {
    --grants(m_act);
}

void require_approval(const config::Settings& settings, Act act, const std::string& what) {
    const std::string caller = grants(act) > 0 ? "" : calling_agent();
    if (caller.empty()) {
        return;
    }
    if (const auto record = store::find_record(caller); record && !record->parent.empty()) {
        throw Error(formatted("{} may not {}: it is a child of {}", caller, what, record->parent),
                    "Leave that to the parent. `roost sub TASK` starts an agent in this folder.", Exit::blocked);
    }
    if (act == Act::make_tree && !std::ranges::contains(settings.approve, "create")) {
        return;
    }
    const fs::path socket = store::load_status(caller).place.socket;
    const Consent consent =
        ask_person(socket.empty() ? tmux::caller_socket() : socket, formatted("Agent {} wants to {}.", caller, what));
    if (consent != Consent::given) {
        throw Error(formatted("{} may not {}: {}", caller, what, why_not(consent)),
                    "A person can run the same command outside the agent's pane.", Exit::blocked);
    }
}

} // namespace roost::fleet
