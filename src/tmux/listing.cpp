#include "roost/tmux/listing.h"

#include <algorithm>

#include "roost/util/format.h"

namespace roost::tmux {
namespace {

/// Reads the space-separated fields of one row in turn.
class Row {
public:
    explicit Row(std::string_view text) : m_rest(text) {}

    std::string_view word() {
        const std::string_view next = m_rest.substr(0, m_rest.find(' '));
        m_rest.remove_prefix(std::min(next.size() + 1, m_rest.size()));
        return next;
    }
    int number() { return static_cast<int>(parse_integer(word()).value_or(0)); }
    Time seconds() { return Time{static_cast<std::uint32_t>(parse_integer(word()).value_or(0))} * 1000; }
    std::string_view rest() const { return m_rest; }

private:
    std::string_view m_rest;
};

Pane parse_pane(Row& row) {
    Pane pane{.id = std::string(row.word()), .session = std::string(row.word()), .pid = row.number()};
    const Strings death = split(row.word(), ',');
    pane.dead = !death.empty();
    if (const auto code = death.size() > 1 ? parse_integer(death[1]) : std::nullopt) {
        pane.status = static_cast<int>(*code & 255);
    } else if (death.size() > 2) {
        pane.status = 128 + static_cast<int>(parse_integer(death[2]).value_or(0) & 127);
    }
    pane.activity = row.seconds();
    pane.session_windows = row.number();
    pane.window_panes = row.number();
    pane.viewers = row.number();
    pane.window_active = row.number() != 0;
    pane.run = row.rest();
    return pane;
}

} // namespace

const Pane* Listing::find_pane(std::string_view id) const {
    const auto found = std::ranges::find(panes, id, &Pane::id);
    return found != panes.end() ? &*found : nullptr;
}

std::vector<Client> Listing::people() const {
    std::vector<Client> found = clients;
    for (const Pane& pane : panes) {
        if (pane.run == hub_run) {
            std::erase_if(found, [&](const Client& client) { return client.session == pane.session; });
        }
    }
    return found;
}

std::string pane_format() {
    return "P #{pane_id} #{session_id} #{pane_pid} #{?pane_dead,dead#,#{pane_dead_status}#,#{pane_dead_signal},} "
           "#{window_activity} #{session_windows} #{window_panes} #{session_attached} #{window_active} #{@roost_run}";
}

Line list_clients() {
    return {{"list-clients", "-F",
             "C #{client_name} #{client_pid} #{session_id} #{client_activity} #{client_last_session}"}};
}

Line list_split_windows() {
    return {{"list-windows", "-a", "-f", "#{!=:#{window_panes},1}", "-F", "#{window_id}"}};
}

Line list_everything() {
    // The last two fail on a server with no session, so what is known of it comes first.
    return {{"display-message", "-p", "S #{pid} #{version}"},
            {"show-options", "-gw", "window-size"},
            {"list-panes", "-a", "-F", pane_format()},
            list_clients().front()};
}

Listing parse_listing(std::string_view output) {
    Listing listing;
    for (const std::string& line : split(output, '\n')) {
        Row row(line);
        const std::string_view kind = row.word();
        if (kind == "P") {
            listing.panes.push_back(parse_pane(row));
        } else if (kind == "C") {
            listing.clients.push_back({.name = std::string(row.word()),
                                       .pid = row.number(),
                                       .session = std::string(row.word()),
                                       .activity = row.seconds(),
                                       .last_session = std::string(row.rest())});
        } else if (kind == "S") {
            listing.server_pid = row.number();
            listing.version = parse_version(row.rest()).value_or(Version{});
        } else if (kind == "window-size") {
            listing.manual_size = row.rest() == "manual";
        }
    }
    return listing;
}

std::string control_hazard(const Listing& listing) {
    const Version version = listing.version;
    for (const Pane& pane : listing.panes) {
        const bool windows = pane.session_windows > 1 && version < Version{3, 8};
        if (windows || (pane.window_panes > 1 && version < Version{3, 7})) {
            return formatted("a session has several {}, and tmux {}.{} can crash if they end together while a "
                             "control client is attached",
                             windows ? "windows" : "panes", version.major, version.minor);
        }
    }
    return {};
}

bool hazard_can_appear_silently(Version version) {
    return version < Version{3, 7};
}

} // namespace roost::tmux
