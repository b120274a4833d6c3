// Pushes the widgets to tmux as hidden variables, when they change.

#include "roost/daemon/widgets.h"

#include "roost/daemon/service.h"
#include "roost/tmux/commands.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::daemon {

using store::State;

std::string status_text(const StateCounts& counts, bool styled) {
    Strings parts;
    for (const State state : {State::waiting, State::working, State::idle, State::parked, State::failed, State::done}) {
        if (const auto count = counts.find(state); count != counts.end() && count->second > 0) {
            const std::string part = formatted("{} {}", count->second, store::name_of(state));
            parts.push_back(styled && state == State::waiting ? "#[reverse] " + part + " #[noreverse]" : part);
        }
    }
    return join(parts, ", ");
}

namespace {

/// By session id (empty for the global ones) and name.
using Values = std::map<std::pair<std::string, std::string>, std::string>;

/// The servers that loaded the plugin, which show widgets even with no agent of their own.
fs::path plugin_servers_file() {
    return run_dir() / "servers";
}

class Widgets : public Service {
public:
    explicit Widgets(Context& context) : m_context(context) {
        for (const std::string& socket : split(read_file_if_present(plugin_servers_file()).value_or(""), '\0')) {
            m_plugin_servers.insert(socket);
        }
        context.listener.handle("statusline", [this](const Json& request, const PeerPtr& peer) {
            peer->reply({{"text", status_text(counts(), request.at("styled"))}});
        });
        context.listener.handle("show-widgets", [this](const Json& request, const PeerPtr& peer) {
            const std::string socket = request.at("server");
            if (m_plugin_servers.insert(socket).second) {
                append_file(plugin_servers_file(), socket + '\0');
            }
            m_shown.erase(socket);
            push_soon();
            peer->reply();
        });
        context.roster.on_view([this](const std::string& id) { note(id); });
        context.tracker.on_listing([this](ServerTracker& server) {
            const auto shown = m_shown.find(server.link().socket());
            const int pid = server.listing().server_pid;
            if (shown != m_shown.end() && std::exchange(shown->second.server_pid, pid) != pid) {
                shown->second = {.server_pid = pid, .gone = pid == 0};
                push_soon();
            }
        });
        push_soon();
    }

private:
    struct Shown {
        int server_pid = 0;
        Values values;
        bool gone = false; ///< no server runs there, so pushing would fork for nothing
    };

    /// All that the widgets take from one agent.
    struct Source {
        State state = State::stopped;
        std::string socket;
        std::string session;
        std::string branch;

        bool operator==(const Source&) const = default;
    };

    Context& m_context;
    std::set<std::string> m_plugin_servers;
    std::map<std::string, Source> m_sources;
    std::map<std::string, Shown> m_shown; ///< by socket
    loop::Timer m_timer;

    void note(const std::string& id) {
        Source source;
        if (const Agent* agent = m_context.roster.find(id)) {
            const store::Place& place = agent->status.place;
            const bool has_session = store::is_live(agent->status.state) && !agent->record.adopted;
            source = {agent->status.state, place.socket, has_session ? place.session : "",
                      agent->record.tree ? agent->record.tree->branch : ""};
        } else if (m_context.roster.remote().contains(id)) {
            source.state = m_context.roster.remote().at(id).state;
        }
        if (std::exchange(m_sources[id], source) != source) {
            push_soon();
        }
        if (source == Source{}) {
            m_sources.erase(id);
        }
    }

    StateCounts counts() const {
        StateCounts counts;
        for (const auto& [id, source] : m_sources) {
            ++counts[source.state == State::starting ? State::working : source.state];
        }
        return counts;
    }

    void push_soon() {
        if (!m_timer.running()) {
            m_timer.start(0ms, [this] { push(); });
        }
    }

    void push() {
        StateCounts counted = counts();
        Values global{{{"", "roost_status"}, status_text(counted, true)}};
        for (const State state : {State::working, State::waiting, State::idle, State::parked}) {
            global[{"", formatted("roost_{}", store::name_of(state))}] = std::to_string(counted[state]);
        }
        std::map<std::string, Values> wanted;
        for (const std::string& socket : m_plugin_servers) {
            wanted[socket] = global;
        }
        for (const auto& [socket, shown] : m_shown) {
            wanted[socket] = global;
        }
        for (const auto& [id, source] : m_sources) {
            if (!source.socket.empty()) {
                Values& values = wanted.try_emplace(source.socket, global).first->second;
                if (!source.session.empty()) {
                    values[{source.session, "roost_state"}] = store::name_of(source.state);
                    values[{source.session, "roost_branch"}] = tmux::literal(source.branch);
                }
            }
        }
        for (auto& [socket, values] : wanted) {
            push_to(m_context.tracker.server(socket), std::move(values));
        }
    }

    void push_to(ServerTracker& server, Values values) {
        Shown& shown = m_shown[server.link().socket()];
        if (shown.gone) {
            return;
        }
        bool changed = false;
        for (const auto& [key, value] : values) {
            if (const auto old = shown.values.find(key); old == shown.values.end() || old->second != value) {
                server.link().request({tmux::set_widget(key.second, value, key.first)});
                changed = true;
            }
        }
        shown.values = std::move(values);
        if (changed) {
            redraw(server);
        }
    }

    /// Those known to be attached see it in the same round trip; anyone who has come since, in the next.
    void redraw(ServerTracker& server) {
        std::set<std::string> known;
        for (const tmux::Client& client : server.people()) {
            server.link().request({{"refresh-client", "-S", "-t", client.name}});
        }
        for (const tmux::Client& client : server.listing().clients) {
            known.insert(client.name);
        }
        server.link().request(tmux::list_clients(), [this, &server, known](const tmux::Reply& reply) {
            if (reply.server_gone) {
                m_shown[server.link().socket()] = {.gone = true};
            }
            for (const tmux::Client& client : tmux::parse_listing(reply.output).clients) {
                if (!known.contains(client.name)) {
                    server.link().request({{"refresh-client", "-S", "-t", client.name}});
                }
            }
        });
    }
};

const RegisteredService widgets_service{make_service<Widgets>};

} // namespace
} // namespace roost::daemon
