#pragma once

#include "roost/ui/board.h"
#include "roost/ui/dashboard.h"
#include "roost/ui/runner.h"
#include "roost/ui/screen.h"

namespace roost::ui {

/// What the keys do to agents. Each runs the verb that a person would type, and reports on the board.
/// Each acts on the agent that was selected when its key was pressed, wherever the cursor goes afterwards.
class Operations {
public:
    Operations(Board& board, Runner& runner, Screen& screen, DashboardOptions options, loop::Callback on_change);

    void attach(const Agent& agent);
    void start();
    void reply(const Agent& agent);
    void answer(const Agent& agent, const std::string& choice);
    void interrupt(const Agent& agent);
    void park(const Agent& agent);
    void park_idle();
    void resume(const Agent& agent);
    void toggle_pin(const Agent& agent);
    void kill(const Agent& agent);
    void stop(const Agent& agent);
    void land(const Agent& agent);
    void rewind(const Agent& agent);
    void sweep() { remove("sweep"); }
    void clear() { remove("clear"); }
    void undo();
    void open_request(const Agent& agent);
    void open_diff(const Agent& agent);

    void confirm_dialog();

    /// Ends the entry. Its text is kept for the next time if it is put aside, or if acting on it fails.
    void accept_entry();
    void put_entry_aside();
    void edit_entry_outside();

    /// Leaves once what is running has reported; asked again, at once.
    void quit();

    void report(const std::string& text, Style style = ink::plain);

private:
    using Then = std::function<void(const Outcome&)>;

    /// A verb, and how to speak of it.
    struct Act {
        std::string doing; ///< `parking fix-login`
        Strings args;
        std::string done; ///< optional: `Parked fix-login`
        std::string input;
        bool launches = false;
        bool answers_in_json = false; ///< so an answer is for `then`, even if it tells of a failure
        std::string draft;            ///< where `input` is kept if this fails
        Then then;                    ///< optional, on success
    };

    Board& m_board;
    Runner& m_runner;
    Screen& m_screen;
    DashboardOptions m_options;
    loop::Callback m_on_change;
    std::map<std::string, std::string> m_drafts;
    std::string m_removal_host; ///< of the last removal, which is where `undo` goes
    bool m_leaving = false;
    loop::Timer m_message_expiry;

    void perform(const Act& act);
    void finish(const Act& act, const Outcome& outcome);
    void ask(Entry entry);
    std::shared_ptr<Dialog> show(Dialog dialog);
    void announce(const std::string& title, Content content, Style border);
    void confirm(const Agent& agent, const std::string& title, const std::string& text, const std::string& verb,
                 const Act& act);
    bool still_there(const Strings& ids);
    void hand_over(const Strings& args, Duration shortest = 0ms);
    void with_terminal(std::function<void(Environment)> use);
    void preview(const std::string& title, const Strings& args, std::function<void(Dialog&, const Outcome&)> fill);
    void remove(const std::string& verb);
    void carry_out(const std::string& doing, const std::string& host, const Strings& words);
    std::string selected_host() const;
};

} // namespace roost::ui
