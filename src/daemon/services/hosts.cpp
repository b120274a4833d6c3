// Lists the agents of other hosts beside our own, from one stream a host.

#include "roost/daemon/lookers.h"
#include "roost/daemon/service.h"
#include "roost/remote/follower.h"
#include "roost/remote/rows.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::daemon {
namespace {

fs::path saved_rows_file(const std::string& host) {
    return state_dir() / "hosts" / (host + ".json");
}

/// One host's rows in the roster. They outlast the link, marked stale, and on disk they outlast the daemon.
class HostRows {
public:
    HostRows(const remote::Host& host, Roster& roster)
        : m_name(host.name), m_roster(roster),
          m_follower(
              host, [this](const Json& frame) { take(frame); }, [this](const Error& cause) { go_down(cause.what()); }) {
        load();
    }

    ~HostRows() {
        if (m_save.running()) {
            loop::guarded([this] { save(); });
        }
    }

    remote::Follower& follower() { return m_follower; }

    void forget() {
        keep_only({});
        m_save.stop();
        fs::remove(saved_rows_file(m_name));
    }

private:
    std::string m_name;
    Roster& m_roster;
    std::map<std::string, std::string> m_rows; ///< as the host sent them, by their id there
    std::size_t m_size = 0;
    Time m_heard = 0;
    std::string m_problem;
    loop::Timer m_save;
    remote::Follower m_follower;

    void take(const Json& frame) {
        m_heard = now();
        m_problem.clear();
        const std::size_t count = m_rows.size();
        for (const Json& row : frame.value("agents", Json::array())) {
            put(row, 0);
        }
        for (const std::string& id : frame.value("removed", Strings{})) {
            remove(id);
        }
        if (frame.contains("only")) {
            keep_only(frame["only"].get<std::set<std::string>>());
        }
        save_within(m_rows.size() != count ? 0s : (frame.empty() ? 60s : 2s));
    }

    void put(const Json& row, Time stale_since) {
        std::optional<store::AgentView> view = remote::import_row(m_name, row);
        if (!view) {
            return;
        }
        const std::string id = string_at(row, "id");
        std::string text = dump_json(row);
        const std::size_t size = m_size + text.size() - (m_rows.contains(id) ? m_rows[id].size() : 0);
        if (size > remote::max_rows_size || (m_rows.size() == remote::max_rows && !m_rows.contains(id))) {
            keep_only({}); // or rows that it has since dropped could keep the next link from fitting too
            throw Error(formatted("{} lists more than {} agents or {} about them", m_name, remote::max_rows,
                                  format_size(remote::max_rows_size)));
        }
        m_size = size;
        m_rows[id] = std::move(text);
        view->stale_since = stale_since;
        m_roster.set_remote(m_name + ":" + id, std::move(view));
    }

    void remove(const std::string& id) {
        if (const auto row = m_rows.extract(id)) {
            m_size -= row.mapped().size();
            m_roster.set_remote(m_name + ":" + id, std::nullopt);
        }
    }

    void keep_only(const std::set<std::string>& ids) {
        for (auto row = m_rows.begin(); row != m_rows.end();) {
            if (const std::string id = (row++)->first; !ids.contains(id)) {
                remove(id);
            }
        }
    }

    void go_down(const std::string& problem) {
        if (problem == std::exchange(m_problem, problem)) {
            return;
        }
        std::fputs(formatted("{} {}\n", format_time(now()), problem).c_str(), stderr);
        for (const auto& [id, text] : m_rows) {
            store::AgentView view = m_roster.remote().at(m_name + ":" + id);
            view.stale_since = view.stale_since != 0 ? view.stale_since : m_heard;
            view.caveat = problem;
            m_roster.set_remote(m_name + ":" + id, std::move(view));
        }
        save_within(0s);
    }

    void save_within(Duration delay) {
        if (!m_save.running() || m_save.remaining() > delay) {
            m_save.start(delay, [this] { save(); });
        }
    }

    void save() const {
        std::string rows;
        for (const auto& [id, text] : m_rows) {
            rows.append(rows.empty() ? "" : ",\n").append(text);
        }
        make_private_dir(saved_rows_file(m_name).parent_path());
        write_file(saved_rows_file(m_name), formatted("{{\"heard\": {}, \"agents\": [\n{}]}}\n", m_heard, rows));
    }

    /// A damaged file is only logged: the host will say it all again.
    void load() {
        loop::guarded([this] {
            if (const auto text = read_file_if_present(saved_rows_file(m_name))) {
                const Json saved = parse_json(*text, saved_rows_file(m_name));
                m_heard = saved.at("heard");
                for (const Json& row : saved.at("agents")) {
                    put(row, m_heard);
                }
            }
        });
    }
};

class Hosts : public Service {
public:
    explicit Hosts(Context& context) : m_context(context) {
        on_look(context.listener, [this](const Environment& /*credentials*/) { look(); });
        // A command has just reached this host.
        context.listener.handle("reached", [this](const Json& request, const PeerPtr& peer) {
            if (!m_hosts.contains(string_at(request, "host"))) {
                m_context.settings.expire();
            }
            follow_config();
            if (const auto host = m_hosts.find(string_at(request, "host")); host != m_hosts.end()) {
                host->second.follower().retry_now();
            }
            peer->reply();
        });
        follow_config();
    }

    bool busy() const override { return !m_hosts.empty(); }

private:
    Context& m_context;
    std::map<std::string, HostRows> m_hosts;
    loop::Timer m_config_check;

    void look() {
        follow_config();
        for (auto& [name, host] : m_hosts) {
            host.follower().look();
        }
    }

    void follow_config() {
        const std::vector<remote::Host> wanted = remote::configured_hosts(*m_context.settings.get());
        for (auto entry = m_hosts.begin(); entry != m_hosts.end();) {
            const auto host = std::ranges::find(wanted, entry->first, &remote::Host::name);
            if (host == wanted.end()) {
                entry->second.forget();
            }
            const bool same = host != wanted.end() && *host == entry->second.follower().host();
            entry = same ? std::next(entry) : m_hosts.erase(entry);
        }
        for (const remote::Host& host : wanted) {
            m_hosts.try_emplace(host.name, host, m_context.roster);
        }
        if (!m_hosts.empty()) {
            m_config_check.start(30s, [this] { follow_config(); });
        }
    }
};

const RegisteredService hosts_service{make_service<Hosts>};

} // namespace
} // namespace roost::daemon
