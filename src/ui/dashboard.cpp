#include "roost/ui/dashboard.h"

#include "roost/ipc/client.h"
#include "roost/ipc/subscription.h"
#include "roost/ui/feed.h"
#include "roost/ui/keymap.h"
#include "roost/util/json.h"

namespace roost::ui {
namespace {

constexpr Duration fetch_interval = 5min;

/// A busy fleet changes more often than anyone can read. Keys do not wait for this.
constexpr Duration frame_interval = 30ms;

class Dashboard {
public:
    explicit Dashboard(const DashboardOptions& options)
        : m_subscription([this] { on_fleet(); }), m_board(m_subscription.fleet().agents), m_runner(options.popup),
          m_screen({.on_input = [this](const auto& inputs) { on_inputs(inputs); },
                    .on_stale = [this] { paint(); },
                    .on_end = loop::stop,
                    .mouse = true}),
          m_feed(m_board.card, m_runner, [this] { paint_soon(); }),
          m_operations(m_board, m_runner, m_screen, options, [this] { paint_soon(); }),
          m_controls{m_board, m_operations, m_screen, options.popup} {
        // The fleet is usually here sooner, and then it is the first thing on the screen.
        m_frame.start(frame_interval, [this] { paint(); });
    }

private:
    ipc::Subscription m_subscription;
    Board m_board;
    Runner m_runner;
    Screen m_screen;
    Feed m_feed;
    Operations m_operations;
    Controls m_controls;
    loop::Timer m_frame;
    loop::Timer m_upstream;
    Time m_painted = 0;
    std::vector<Input> m_early_inputs; ///< typed before there was a list for them to act on

    void on_fleet() {
        m_board.connected = m_subscription.connected();
        m_board.rearrange();
        if (m_board.connected && !std::exchange(m_board.loaded, true)) {
            m_upstream.start(200ms, [this] { refresh_upstream(); });
            paint();
            on_inputs(std::exchange(m_early_inputs, {}));
        } else {
            paint_soon();
        }
    }

    void on_inputs(const std::vector<Input>& inputs) {
        for (const Input& input : inputs) {
            if (!m_board.loaded && !input.is("ctrl-c") && !(input.is("q") && m_early_inputs.empty())) {
                m_early_inputs.push_back(input);
            } else if (!m_screen.lent()) {
                handle(input);
            }
        }
        paint();
    }

    void handle(const Input& input) {
        try {
            handle_input(m_controls, input);
            follow_selection();
        } catch (const std::exception& error) {
            m_operations.report(error.what(), ink::red);
        }
    }

    void follow_selection() {
        const bool in_sight = !m_screen.lent() && (m_board.zoomed || m_board.card_box().height > 0);
        m_feed.follow(in_sight ? m_board.list.selected() : nullptr, m_board.connected);
    }

    /// The daemon does the work, and the results come back as changes to the fleet.
    void refresh_upstream() {
        m_upstream.start(fetch_interval, [this] { refresh_upstream(); });
        loop::in_background(
            [] {
                try {
                    ipc::call("refresh_insights", Json::object(), 2s);
                    ipc::call("fetch_projects", Json::object(), 2s);
                } catch (const Error&) {
                    // The header already says that the daemon is away.
                }
            },
            [] {});
    }

    void paint_soon() {
        const Duration delay = std::clamp(frame_interval - Duration(now() - m_painted), 0ms, frame_interval);
        m_frame.start(delay, [this] { paint(); });
    }

    void paint() {
        m_frame.stop();
        m_painted = now();
        follow_selection();
        if (m_screen.lent()) {
            return;
        }
        Grid grid = m_screen.blank();
        m_board.draw(grid, key_hints(m_board), m_painted);
        m_screen.show(std::move(grid));
        follow_selection(); // the card may have just come into sight
        if (const Duration wait = m_board.list.until_ages_change(m_painted); wait > 0ms) {
            m_frame.start(wait, [this] { paint(); });
        }
    }
};

} // namespace

void run_dashboard(const DashboardOptions& options) {
    // A process that stands in an agent's tree keeps that tree from being removed.
    fs::current_path("/");
    Dashboard dashboard(options);
    loop::run();
}

} // namespace roost::ui
