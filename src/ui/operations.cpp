// How an operation is asked for, run and reported. The operations themselves are in the files beside this one.

#include "roost/ui/operations.h"

#include <algorithm>

#include "roost/ui/outside_editor.h"
#include "roost/util/unicode.h"

namespace roost::ui {

Operations::Operations(Board& board, Runner& runner, Screen& screen, DashboardOptions options, loop::Callback on_change)
    : m_board(board), m_runner(runner), m_screen(screen), m_options(std::move(options)),
      m_on_change(std::move(on_change)) {}

void Operations::report(const std::string& text, Style style) {
    m_board.message = {one_line(text, 400), style};
    m_message_expiry.start(5s, [this] {
        m_board.message = {};
        m_on_change();
    });
}

std::shared_ptr<Dialog> Operations::show(Dialog dialog) {
    m_leaving = false;
    return m_board.dialogs.emplace_back(std::make_shared<Dialog>(std::move(dialog)));
}

void Operations::announce(const std::string& title, Content content, Style border) {
    show({.title = title, .content = std::move(content), .border = border, .unasked = true});
}

void Operations::perform(const Act& act) {
    m_board.running.push_back(act.doing);
    m_runner.run(
        {.args = act.args, .input = act.input, .launches = act.launches, .done = [this, act](const Outcome& outcome) {
             m_board.running.erase(std::ranges::find(m_board.running, act.doing));
             finish(act, outcome);
             m_on_change();
             if (m_leaving && m_board.running.empty()) {
                 loop::stop();
             }
         }});
}

void Operations::finish(const Act& act, const Outcome& outcome) {
    if (!outcome.ok() && !(act.answers_in_json && !outcome.out.empty())) {
        if (!act.draft.empty()) {
            m_drafts[act.draft] = act.input;
        }
        const std::string kept = act.draft.empty() ? "" : "\n\nYour text is kept: press the same key to edit it.";
        announce("Failed " + act.doing, notice(complaint(outcome) + kept, ink::plain), ink::red);
        return;
    }
    if (!act.done.empty()) {
        report("✓ " + act.done, ink::green);
    }
    if (act.then) {
        act.then(outcome);
    }
    if (const std::size_t warning = outcome.err.find("warning: "); warning != std::string::npos) {
        announce("While " + act.doing, notice(std::string(trim(outcome.err.substr(warning))), ink::plain), ink::yellow);
    }
}

void Operations::confirm(const Agent& agent, const std::string& title, const std::string& text, const std::string& verb,
                         const Act& act) {
    show({.title = title,
          .content = notice(text, ink::plain),
          .border = ink::yellow,
          .verb = verb,
          .on_confirm = [this, act] { perform(act); },
          .subjects = {agent.id},
          .widest = 64});
}

/// The dialog opens at once, and has nothing to confirm until its plan is there to read.
void Operations::preview(const std::string& title, const Strings& args,
                         std::function<void(Dialog&, const Outcome&)> fill) {
    const auto dialog = show({.title = title, .content = notice("Looking…"), .border = ink::yellow});
    m_runner.run(
        {.args = args, .launches = true, .done = [this, dialog, fill = std::move(fill)](const Outcome& outcome) {
             try {
                 dialog->content = notice(complaint(outcome), ink::plain);
                 if (outcome.ok()) {
                     fill(*dialog, outcome);
                 }
             } catch (const std::exception& error) {
                 dialog->content = notice(error.what(), ink::red);
             }
             m_on_change();
         }});
}

/// What a program prints is gone when we draw again. So if it fails, or ends before `shortest`, the person gets time to
/// read.
void Operations::hand_over(const Strings& args, Duration shortest) {
    with_terminal([this, args, shortest](Environment environment) {
        environment["LESS"] = (environment.contains("LESS") ? environment["LESS"] : "-R") + " -+F -+X";
        m_screen.lend(
            {.argv = roost_argv(args), .environment = environment}, [this, shortest, start = now()](int status) {
                if (status != 0 || Duration(now() - start) < shortest) {
                    m_screen.lend({.argv = {"/bin/sh", "-c", "printf '\\nPress Enter to go back. '; read -r line"}},
                                  [](int) {});
                }
            });
    });
}

void Operations::with_terminal(std::function<void(Environment)> use) {
    m_runner.with_environment([this, use = std::move(use)](Environment environment) {
        environment["TERM"] = env("TERM");
        if (!m_screen.lent()) {
            use(std::move(environment));
        }
    });
}

void Operations::ask(Entry entry) {
    m_leaving = false;
    entry.editor.set_text(std::exchange(m_drafts[entry.draft], {}));
    m_board.entry = std::move(entry);
    m_runner.with_environment([](const Environment&) {}); // have it ready by the time the text is
}

/// Verbs take a prefix for an id, so the name of an agent that has gone might stand for another.
bool Operations::still_there(const Strings& ids) {
    const auto gone = std::ranges::find_if(ids, [&](const std::string& id) { return !m_board.agents().contains(id); });
    if (gone != ids.end()) {
        report(*gone + " was removed meanwhile, so nothing was done.", ink::red);
    }
    return gone == ids.end();
}

void Operations::confirm_dialog() {
    const std::shared_ptr<Dialog> dialog = m_board.dialogs.front();
    m_board.dialogs.pop_front();
    if (still_there(dialog->subjects)) {
        dialog->on_confirm();
    }
}

void Operations::accept_entry() {
    if (!still_there(m_board.entry->subjects)) {
        return;
    }
    const auto entry = std::exchange(m_board.entry, std::nullopt);
    if (const std::string text(trim(entry->editor.text())); !text.empty()) {
        entry->on_accept(text);
    }
}

void Operations::put_entry_aside() {
    m_drafts[m_board.entry->draft] = m_board.entry->editor.text();
    m_board.entry.reset();
}

void Operations::edit_entry_outside() {
    with_terminal([this](const Environment& environment) {
        if (m_board.entry) {
            edit_outside(m_screen, m_board.entry->editor, environment,
                         [this](const std::string& problem) { report(problem, ink::red); });
        }
    });
}

void Operations::quit() {
    if (m_board.running.empty() || std::exchange(m_leaving, true)) {
        return loop::stop();
    }
    report("Leaving after " + m_board.running.front() + ". Press q again to let it finish unseen.", ink::yellow);
}

std::string Operations::selected_host() const {
    const Agent* agent = m_board.list.selected();
    return agent != nullptr ? agent->host : "";
}

} // namespace roost::ui
