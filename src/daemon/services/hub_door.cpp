// Someone who steps through their sessions would land in the hub. This sends them on, the way they were going.

#include "roost/daemon/service.h"

namespace roost::daemon {
namespace {

void send_on(tmux::Link& link, const tmux::Client& client) {
    link.request({{"list-sessions", "-F", "#{session_id} #{session_name}"}}, [&link, client](const tmux::Reply& reply) {
        // In the order of tmux's own next and previous, starting after the hub.
        Strings rows = split(reply.output, '\n');
        std::ranges::rotate(rows, std::ranges::find_if(rows, [&](const std::string& row) {
                                return row.starts_with(client.session + " ");
                            }));
        std::erase_if(rows, [](const std::string& row) { return row.contains(" " + std::string(tmux::hub_prefix)); });
        if (rows.empty()) {
            return;
        }
        const bool going_back = rows.front().substr(rows.front().find(' ') + 1) == client.last_session;
        const std::string& next = going_back ? rows.back() : rows.front();
        // By way of where they came from, which so stays their last session.
        link.request({{"switch-client", "-c", client.name, "-l"}});
        link.request({{"switch-client", "-c", client.name, "-t", next.substr(0, next.find(' '))}});
    });
}

class HubDoor : public Service {
public:
    explicit HubDoor(Context& context) {
        context.tracker.on_listing([](ServerTracker& server) {
            const std::vector<tmux::Client> people = server.people();
            for (const tmux::Client& client : server.listing().clients) {
                // A link's own client has never been in another session.
                if (!client.last_session.empty() &&
                    std::ranges::find(people, client.name, &tmux::Client::name) == people.end()) {
                    send_on(server.link(), client);
                }
            }
        });
    }
};

const RegisteredService hub_door_service{make_service<HubDoor>};

} // namespace
} // namespace roost::daemon
