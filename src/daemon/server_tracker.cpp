// How a server is listed and its panes are looked at.

#include "roost/daemon/tracker.h"
#include "roost/tmux/commands.h"
#include "roost/util/platform.h"

namespace roost::daemon {
namespace {

constexpr Duration active_pace = 180ms;
constexpr Duration resting_pace = 1s;
constexpr Time active_span = 5000;
constexpr Time one_second = 1000;

agents::Screen parse_screen(std::string_view output) {
    const std::size_t header_end = std::min(output.find('\n'), output.size());
    const Strings header = split(output.substr(0, header_end), ' ');
    agents::Screen screen{.text = std::string(output.substr(std::min(header_end + 1, output.size())))};
    if (header.size() >= 2) {
        screen.cursor_x = static_cast<int>(parse_integer(header[0]).value_or(0));
        screen.cursor_y = static_cast<int>(parse_integer(header[1]).value_or(0));
        screen.title = join({header.begin() + 2, header.end()}, " ");
    }
    return screen;
}

} // namespace

ServerTracker::ServerTracker(const fs::path& socket, Roster& roster, SettingsCache& settings,
                             std::function<void(ServerTracker&)> on_listing)
    : m_roster(roster), m_settings(settings), m_on_listing(std::move(on_listing)),
      m_link(socket, settings.get()->control_mode, [this] { schedule(notified_pace); }) {}

const tmux::Pane* ServerTracker::pane_of(const Agent& agent) const {
    const auto found = m_pane_by_run.find(agent.status.place.run);
    return found != m_pane_by_run.end() ? &m_listing.panes[found->second] : nullptr;
}

Agent* ServerTracker::on_run(const std::string& id, const std::string& run) {
    Agent* agent = m_roster.find(id);
    return agent != nullptr && agent->status.place.run == run && store::is_live(agent->status.state) ? agent : nullptr;
}

std::vector<Agent*> ServerTracker::tracked_agents() {
    std::vector<Agent*> tracked;
    for (auto& [id, agent] : m_roster.agents()) {
        if (store::is_live(agent.status.state) && !agent.launching &&
            agent.status.place.socket.native() == m_link.socket().native()) {
            tracked.push_back(&agent);
        }
    }
    return tracked;
}

void ServerTracker::list(loop::Callback done) {
    m_next_waiters.push_back(done ? std::move(done) : [] {});
    schedule(0ms);
}

void ServerTracker::sync(loop::Callback done) {
    list(done ? [this, done] { after_open_work([done](const tmux::Reply& /*reply*/) { done(); }); } : done);
}

void ServerTracker::stir(const std::string& id) {
    if (const Agent* agent = m_roster.find(id); agent != nullptr && store::is_live(agent->status.state)) {
        m_watches[agent->status.place.run].stirred = now();
        schedule(active_pace);
    }
}

/// The next listing starts no later than `delay` after the last one did.
void ServerTracker::schedule(Duration delay) {
    const Duration left = std::clamp(Duration(m_last_tick + delay.count() - now()), 0ms, delay);
    if (!m_timer.running() || left < m_timer.remaining()) {
        m_timer.start(left, [this] { tick(); });
    }
}

void ServerTracker::tick() {
    if (m_listing_open) {
        m_tick_missed = true;
        return;
    }
    m_listing_open = true;
    m_last_tick = now();
    std::set<std::string> expected;
    for (const Agent* agent : tracked_agents()) {
        expected.insert(agent->status.place.run);
    }
    // Panes known to be busy are captured in the same round trip; those that the listing finds busy, in a second.
    look_where_due();
    m_link.request(tmux::list_everything(), [this, expected = std::move(expected),
                                             waiters = std::exchange(m_next_waiters, {})](const tmux::Reply& reply) {
        m_listing_open = false;
        loop::guarded([&] { apply(reply, expected); });
        look_where_due();
        std::ranges::for_each(waiters, loop::guarded);
        if (std::exchange(m_tick_missed, false) || !m_next_waiters.empty()) {
            schedule(m_next_waiters.empty() ? notified_pace : 0ms);
        } else if (!tracked_agents().empty()) {
            schedule(pace());
        }
    });
}

void ServerTracker::after_open_work(const tmux::Link::OnReply& done) {
    if (m_open_looks == 0 && m_finishing.empty()) {
        return done({});
    }
    // Closing a pane takes two round trips.
    m_link.request(
        {}, [this, done](const tmux::Reply& reply) { m_finishing.empty() ? done(reply) : m_link.request({}, done); });
}

bool ServerTracker::wants_look(Agent& agent, Time time) {
    const Watch& watch = m_watches[agent.status.place.run];
    if (watch.looked >= m_last_tick || watch.activity == 0) {
        return false;
    }
    // tmux gives the time of output in whole seconds.
    if (watch.activity + one_second > watch.looked || watch.stirred >= watch.looked) {
        return true;
    }
    const Time due = agents::next_look(agent.status, m_roster.rules(agent), agent.screen);
    return due != 0 && due <= time;
}

void ServerTracker::look_where_due() {
    const Time time = now();
    for (Agent* agent : tracked_agents()) {
        const tmux::Pane* pane = pane_of(*agent);
        if (pane != nullptr && !pane->dead && wants_look(*agent, time)) {
            look(agent->record.id, {});
        }
    }
}

void ServerTracker::look(const std::string& id, std::function<void(bool)> done) {
    const Agent* agent = m_roster.find(id);
    const store::Place place = agent != nullptr ? agent->status.place : store::Place{};
    m_watches[place.run].looked = now();
    ++m_open_looks;
    // An empty target would mean some other pane.
    m_link.request(place.pane.empty() ? tmux::Line{} : tmux::capture(place.pane),
                   [this, id, run = place.run, done = std::move(done)](const tmux::Reply& reply) {
                       --m_open_looks;
                       const bool alive = reply.ok && !reply.output.empty() && !reply.output.starts_with("dead");
                       Agent* seen = alive ? on_run(id, run) : nullptr;
                       if (seen != nullptr) {
                           loop::guarded([&] { see(*seen, parse_screen(reply.output)); });
                       }
                       if (done) {
                           done(seen != nullptr);
                       }
                   });
}

void ServerTracker::see(Agent& agent, agents::Screen screen) {
    const Time time = now();
    const tmux::Pane* pane = pane_of(agent);
    const bool first_look = agent.screen.text.empty();
    const bool blank = trim(screen.text).empty();
    screen.output = agent.screen.output;
    if (!first_look && trim(screen.text) != trim(agent.screen.text)) {
        screen.output = time;
    } else if (pane != nullptr && (first_look ? !blank : pane->window_panes == 1 && (!blank || screen.output != 0))) {
        // Output can leave the screen as it was. The window's activity shows it, unless other panes share the window.
        screen.output = std::max(screen.output, pane->activity);
    }
    agent.screen = std::move(screen);
    m_roster.set_status(agent, agents::after_screen(agent.status, m_roster.rules(agent), agent.screen, time), "screen");
}

void ServerTracker::apply(const tmux::Reply& reply, const std::set<std::string>& expected_runs) {
    // An idle fleet lists the same several times a second.
    if (!reply.ok || reply.output != m_settled_output || expected_runs != m_live_runs) {
        m_settled_output.clear();
        tmux::Listing listing = tmux::parse_listing(reply.output);
        const bool has_no_session = listing.server_pid != 0 && reply.error.contains("no current");
        m_problem = reply.ok || reply.server_gone || has_no_session ? "" : reply.error;
        if (!m_problem.empty()) {
            return;
        }
        m_listing = std::move(listing);
        if (follow_listing(expected_runs) && reply.ok) {
            m_settled_output = reply.output;
        }
    }
    m_link.set_mode(m_released ? "never" : m_settings.get()->control_mode);
    m_link.observe(m_listing, !m_live_runs.empty());
    m_on_listing(*this);
}

/// True if every agent has a living pane, so that the same listing again would call for nothing.
bool ServerTracker::follow_listing(const std::set<std::string>& expected_runs) {
    bool settled = true;
    m_pane_by_run.clear();
    for (std::size_t index = 0; index < m_listing.panes.size(); ++index) {
        if (const tmux::Pane& pane = m_listing.panes[index]; is_our_run(pane.run)) {
            m_pane_by_run.emplace(pane.run, index);
            settled = settled && !pane.dead;
        }
    }
    m_live_runs.clear();
    for (Agent* agent : tracked_agents()) {
        const std::string run = agent->status.place.run;
        const tmux::Pane* pane = pane_of(*agent);
        settled = settled && pane != nullptr;
        if (pane != nullptr) {
            follow_pane(*agent, *pane);
        } else if (expected_runs.contains(run) && !m_finishing.contains(run)) {
            lose_pane(*agent);
        }
        if (store::is_live(agent->status.state)) {
            m_live_runs.insert(run);
        }
    }
    std::erase_if(m_watches, [&](const auto& watch) { return !m_live_runs.contains(watch.first); });
    close_strays();
    return settled;
}

void ServerTracker::follow_pane(Agent& agent, const tmux::Pane& pane) {
    store::Place place = agent.status.place;
    m_watches[place.run].activity = pane.activity;
    if (std::exchange(place.pid, pane.pid) != pane.pid) {
        place.pid_started = platform::process_info(pane.pid).value_or(platform::ProcessInfo{}).started;
    }
    place.pane = pane.id;
    place.session = pane.session;
    place.server_pid = m_listing.server_pid;
    if (place != agent.status.place) {
        store::Status status = agent.status;
        status.place = place;
        m_roster.set_status(agent, std::move(status), "listing");
    }
    m_roster.set_watched(agent, pane.viewers > 0 && (pane.window_active || !agent.record.adopted));
    if (pane.dead && !pane.status) {
        m_link.request(tmux::reset_dead_pane(pane.id)); // its hook has not run
    }
    if (pane.dead && (pane.status || agent.status.closing)) {
        finish(agent, pane);
    } else if (pane.dead) {
        // tmux built with utempter can miss a child's exit; the end of any other child makes it reap.
        m_link.request({{"run-shell", "-b", "true"}});
        m_tick_missed = m_tick_missed || !process_runs(place);
    }
}

void ServerTracker::release() {
    m_released = true;
    m_link.release();
}

Duration ServerTracker::pace() {
    const Time time = now();
    Duration pause = resting_pace;
    for (Agent* agent : tracked_agents()) {
        const Watch& watch = m_watches[agent->status.place.run];
        if (time < std::max(watch.activity, watch.stirred) + active_span) {
            return std::min(pause, active_pace);
        }
        if (const Time due = agents::next_look(agent->status, m_roster.rules(*agent), agent->screen)) {
            pause = std::min(pause, std::max(active_pace, Duration(due - m_last_tick)));
        }
    }
    return pause;
}

} // namespace roost::daemon
