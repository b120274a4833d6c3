// Opens panes. The pane runs `roost enter`, which fetches its argv, folder and environment from here, so that none of
// them passes through tmux or a file.

#include "roost/daemon/pane_log.h"
#include "roost/daemon/service.h"
#include "roost/tmux/commands.h"
#include "roost/util/format.h"
#include "roost/util/paths.h"
#include "roost/util/platform.h"

namespace roost::daemon {
namespace {

Strings on_death(const std::string& id) {
    // tmux runs this with its own environment, which may name other folders.
    Strings argv{"env"};
    for (const char* name : {"HOME", "PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"}) {
        argv.push_back(formatted("{}={}", name, env(name)));
    }
    append(argv, {platform::executable(), "wake", id});
    return argv;
}

Error manual_size_error() {
    return Error("tmux would crash making a session while `window-size` is globally `manual`",
                 "Run `tmux set -gw window-size latest`, and set `manual` only on the windows that need it.");
}

class Opener : public Service {
public:
    explicit Opener(Context& context) : m_context(context) {
        Listener& listener = context.listener;
        listener.handle("launch", [this](const Json& request, const PeerPtr& peer) { launch(request, peer); });
        listener.handle("adopt", [this](const Json& request, const PeerPtr& peer) { adopt(request, peer); });
        listener.handle("enter", [this](const Json& request, const PeerPtr& peer) { enter(request.at("run"), peer); });
        listener.handle("not-entered", [this](const Json& request, const PeerPtr& peer) {
            fail(request.at("run"), Error(string_at(request, "problem")));
            peer->reply();
        });
        context.roster.on_view([this](const std::string& id) {
            if (m_context.roster.find(id) == nullptr) {
                m_environments.erase(id);
            }
        });
    }

private:
    struct Launch {
        std::string id;
        PeerPtr caller;
        Json orders; ///< for the pane
        store::Status before;
        bool opened = false;
        bool entered = false;
        loop::Timer deadline;
    };

    Context& m_context;
    std::map<std::string, Launch> m_launches;          ///< by run
    std::map<std::string, std::string> m_environments; ///< by id, as the client encoded them

    /// The status is saved with its run before any pane exists, so that after a crash the pane can be found.
    std::string begin(const Json& request, const PeerPtr& peer) {
        const std::string id = request.at("id");
        m_context.settings.expire();
        m_context.roster.reload(id);
        Agent& agent = m_context.roster.get(id);
        if (store::is_live(agent.status.state)) {
            throw Error(formatted("{} is already running", id), formatted("See it with `roost attach {}`.", id));
        }
        m_context.roster.read_events(agent);
        agent.rules.reset();
        store::Status status =
            agents::after_launch(agent.status, m_context.roster.rules(agent), request.value("resumed", false),
                                 request.value("prompted", false), now());
        std::string run = new_run_name();
        status.place = {.socket = string_at(request, "server"), .run = run};
        status.conversation = request.value("conversation", status.conversation);

        Launch& launch = m_launches[run];
        launch.id = id;
        launch.caller = peer;
        launch.before = agent.status;
        launch.deadline.start(45s, [this, run] { fail(run, Error("tmux did not start the agent's pane in time")); });
        agent.launching = true;
        m_context.roster.set_status(agent, std::move(status), "launch");
        return run;
    }

    /// Runs a later step, unless the launch has ended meanwhile. An exception fails the launch.
    void step(const std::string& run, const std::function<void(Launch&, Agent&)>& work) {
        try {
            if (const auto launch = m_launches.find(run); launch != m_launches.end()) {
                work(launch->second, m_context.roster.get(launch->second.id));
            }
        } catch (const Error& error) {
            fail(run, error);
        }
    }

    void launch(const Json& request, const PeerPtr& peer) {
        Json orders{{"argv", request.at("argv")}, {"additions", request.at("additions")}};
        const std::string environment = request.at("environment");
        const std::string run = begin(request, peer);
        Launch& launch = m_launches.at(run);
        if (!request.value("resumed", false) || !m_environments.contains(launch.id)) {
            m_environments[launch.id] = environment;
        }
        const Agent& agent = m_context.roster.get(launch.id);
        orders["environment"] = m_environments[launch.id];
        orders["dir"] = agent.record.dir;
        orders["logged"] = agent.record.exec;
        launch.orders = std::move(orders);
        m_context.tracker.server_of(agent).list([this, run] { open(run, 0); });
    }

    void open(const std::string& run, int attempt) {
        step(run, [&](Launch& launch, Agent& agent) {
            ServerTracker& server = m_context.tracker.server_of(agent);
            const tmux::Listing& listing = server.listing();
            if (!server.problem().empty()) {
                throw Error("tmux: " + server.problem());
            }
            if (listing.server_pid != 0 && listing.version < tmux::oldest_version) {
                throw Error("the running tmux server is too old", "Restart it, so that the newer tmux takes over.");
            }
            if (listing.manual_size) {
                throw manual_size_error();
            }
            const std::string name = "roost/" + replace_all(launch.id, ".", "_");
            const tmux::Line line = tmux::open_pane({.session_name = attempt == 0 ? name : name + "-" + random_hex(2),
                                                     .window_name = launch.id,
                                                     .dir = agent.record.dir,
                                                     .argv = {platform::executable(), "enter", run_dir(), run},
                                                     .run = run,
                                                     .on_death = on_death(launch.id),
                                                     .sink = agent.record.exec ? open_sink(launch.id) : Strings{}});
            server.link().request_starting_server(
                listing.panes.empty() ? tmux::unless_manual_size(line) : line,
                [this, run, attempt](const tmux::Reply& reply) {
                    // The name may be taken, or a server whose last session ended may have been leaving just then.
                    const bool worth_retry = reply.server_gone || reply.error.contains("duplicate session") ||
                                             reply.error.contains("was lost");
                    worth_retry&& attempt < 3 && reply.output.empty() ? open(run, attempt + 1) : opened(run, reply);
                });
        });
    }

    void adopt(const Json& request, const PeerPtr& peer) {
        const std::string pane = request.at("pane");
        const std::string run = begin(request, peer);
        step(run, [&](Launch& launch, Agent& agent) {
            launch.entered = true;
            m_context.tracker.server_of(agent).link().request(
                tmux::claim_pane(pane, run, on_death(launch.id)),
                [this, run](const tmux::Reply& reply) { opened(run, reply); });
        });
    }

    void opened(const std::string& run, const tmux::Reply& reply) {
        step(run, [&](Launch& launch, Agent& agent) {
            const tmux::Listing shown = tmux::parse_listing(reply.output);
            if (shown.panes.empty()) {
                throw shown.manual_size ? manual_size_error() : Error("tmux did not open the pane: " + reply.error);
            }
            const tmux::Pane& pane = shown.panes.front();
            const auto process = platform::process_info(pane.pid).value_or(platform::ProcessInfo{});
            store::Status status = agent.status;
            status.place = {status.place.socket, run, pane.id, pane.session, process.parent, pane.pid, process.started};
            m_context.roster.set_status(agent, std::move(status), "launch");
            if (agent.record.adopted) {
                const store::Place& place = agent.status.place;
                const fs::path mark = store::adoption_mark(place.socket, std::to_string(place.server_pid), place.pane);
                make_private_dir(mark.parent_path());
                write_file(mark, launch.id);
            }
            launch.opened = true;
            complete_if_running(run, launch, agent);
        });
    }

    void enter(const std::string& run, const PeerPtr& launcher) {
        if (!m_launches.contains(run)) {
            throw Error("the start was given up");
        }
        launcher->reply(std::exchange(m_launches.at(run).orders, {}));
        // Its socket closes as it becomes the agent.
        launcher->on_close = [this, run] {
            step(run, [&](Launch& launch, Agent& agent) {
                launch.entered = true;
                complete_if_running(run, launch, agent);
            });
        };
    }

    void complete_if_running(const std::string& run, Launch& launch, Agent& agent) {
        if (launch.opened && launch.entered) {
            agent.launching = false;
            launch.caller->reply(agent.view());
            m_launches.erase(run);
            m_context.tracker.server_of(agent).stir(agent.record.id);
            m_context.tracker.server_of(agent).list({});
        }
    }

    void fail(const std::string& run, const Error& error) {
        const auto entry = m_launches.extract(run);
        if (entry.empty()) {
            return;
        }
        const Launch& launch = entry.mapped();
        if (Agent* agent = m_context.roster.find(launch.id)) {
            agent->launching = false;
            ServerTracker& server = m_context.tracker.server_of(*agent);
            // A resume that failed leaves the agent as it was, so that it can be tried again.
            const agents::Ending ending{.cause = agents::Ending::Cause::not_started, .detail = error.what()};
            store::Status status =
                launch.before.since != 0 ? launch.before : agents::after_ending(agent->status, ending, now());
            status.place.pane.clear();
            m_context.roster.set_status(*agent, std::move(status), "launch");
            // The caller may delete the record at once, so the pane goes before it hears.
            return server.discard(run, [caller = launch.caller, error] { caller->fail(error); });
        }
        launch.caller->fail(error);
    }
};

const RegisteredService opener_service{make_service<Opener>};

} // namespace
} // namespace roost::daemon
