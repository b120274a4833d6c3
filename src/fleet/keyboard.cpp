#include "roost/fleet/keyboard.h"

#include <fcntl.h>
#include <termios.h>
#include <thread>

#include "roost/agents/memory.h"
#include "roost/agents/typing.h"
#include "roost/ipc/client.h"
#include "roost/tmux/server.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::fleet {
namespace {

/// Keys that come faster are read as one escape sequence, or as a paste.
constexpr Duration key_gap = 120ms;

void read_modes(const std::string& terminal, Keyboard::Look& look) {
    constexpr tcflag_t reprinting = ICANON | ECHO | IEXTEN;
    const Fd fd(open(terminal.c_str(), O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    if (termios modes{}; fd && tcgetattr(fd.get(), &modes) == 0) {
        look.collects_lines = (modes.c_lflag & ICANON) != 0;
        look.reprints = (modes.c_lflag & reprinting) == reprinting && modes.c_cc[VREPRINT] == 'R' - '@';
    }
}

} // namespace

fs::path keyboard_lock(const std::string& id) {
    return store::record_dir(id) / ".keyboard.lock";
}

Keyboard::Keyboard(const std::string& id) : m_id(id), m_place(store::load_status(id).place) {
    const store::Record record = store::load_record(id);
    m_rules = agents::rules_for(config::load_settings(record.project), record);
}

std::string Keyboard::while_alive(const tmux::Line& line, tmux::Line first) const {
    const std::string alive = "alive-" + random_hex(4) + "\n";
    tmux::Line guarded{{"display-message", "-p", std::string(trim(alive))}};
    guarded.insert(guarded.end(), line.begin(), line.end());
    first.push_back({"if-shell", "-F", "-t", m_place.pane,
                     formatted("#{{?pane_dead,0,#{{==:#{{@roost_run}},{}}}}}", m_place.run), tmux::render(guarded)});
    const tmux::Reply reply = m_place.pane.empty() ? tmux::Reply{} : tmux::ask(m_place.socket, first);
    if (!reply.output.starts_with(alive)) {
        throw Error(formatted("{} has no running process{}", m_id, reply.error.empty() ? "" : ": " + reply.error),
                    formatted("See why with `roost status {}`.", m_id));
    }
    if (!reply.ok) {
        throw Error(formatted("cannot type at {}: tmux: {}", m_id, reply.error));
    }
    return reply.output.substr(alive.size());
}

Keyboard::Look Keyboard::look() const {
    const Strings rows = split(while_alive({{"display-message", "-p", "-t", m_place.pane,
                                             "#{cursor_x}\n#{cursor_y}\n#{pane_tty}\n#{pane_title}"},
                                            {"capture-pane", "-p", "-e", "-t", m_place.pane}}),
                               '\n');
    constexpr std::size_t header_rows = 4;
    agents::Screen screen{.title = rows.at(header_rows - 1),
                          .cursor_x = static_cast<int>(parse_integer(rows[0]).value_or(0)),
                          .cursor_y = static_cast<int>(parse_integer(rows[1]).value_or(0))};
    const std::string coloured = join({rows.begin() + header_rows, rows.end()}, "\n");
    screen.text = printable(coloured);
    const std::string page = agents::page_of(screen);
    Look look{.reading = agents::read_page(*m_rules, page)};
    read_modes(rows[2], look);
    if (look.reading.question) {
        look.question = agents::read_question(*m_rules, page, coloured);
    }
    look.draft = agents::holds_draft(*m_rules, screen);
    if (look.draft && look.reading.input) {
        screen.text = agents::without_faint(coloured);
        look.draft = !m_rules->empty.matches(agents::page_of(screen));
    }
    return look;
}

std::optional<Keyboard::Look> Keyboard::await(const std::function<bool(const Look&)>& wanted, Duration patience) const {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (Duration pause = 10ms;; pause = std::min<Duration>(pause * 2, 100ms)) {
        if (Look seen = look(); wanted(seen)) {
            return seen;
        }
        if (std::chrono::steady_clock::now() > deadline) {
            return std::nullopt;
        }
        std::this_thread::sleep_for(pause);
    }
}

void Keyboard::press(const Strings& keys) const {
    for (const std::string& key : keys) {
        std::this_thread::sleep_for(&key == keys.data() ? 0ms : key_gap);
        // In copy mode tmux would take the key for itself.
        while_alive({{"copy-mode", "-q", "-t", m_place.pane}, {"send-keys", "-t", m_place.pane, "--", key}});
    }
}

void Keyboard::type(const std::string& text, const Look& look) const {
    const std::string buffer = "roost-" + random_hex(8);
    Strings paste{"paste-buffer", "-d", "-b", buffer, "-t", m_place.pane};
    const ScratchFile file;
    if (look.reading.input && !look.collects_lines) {
        write_file(file.path(), agents::as_box_paste(m_rules->adapter, text));
        paste.emplace_back("-r");
    } else {
        write_file(file.path(), look.collects_lines ? agents::as_line_input(text) : text);
        paste.emplace_back("-p");
    }
    // Through a file, the text stays out of tmux's message log. Its path goes in a variable, which is not expanded.
    try {
        while_alive({{"copy-mode", "-q", "-t", m_place.pane}, paste},
                    {{"set-environment", "-gh", "roost_paste", file.path()},
                     {"load-buffer", "-b", buffer, "#{roost_paste}"},
                     {"set-environment", "-ghu", "roost_paste"}});
    } catch (const Error&) {
        tmux::ask(m_place.socket, {{"delete-buffer", "-b", buffer}});
        throw;
    }
}

void Keyboard::announce(agents::Typing typing, std::size_t lines) const {
    const Time stamp = std::max(now(), recall(store::load_status(m_id), agents::Fact::typed) + 1);
    ipc::call("typing", {{"id", m_id}, {"typing", typing}, {"lines", lines}, {"stamp", stamp}});
}

Keyboard::Look Keyboard::without_escape(const Look& seen) const {
    if (!seen.collects_lines || recall(store::load_status(m_id), agents::Fact::escaped) == 0) {
        return seen;
    }
    press({"C-u"});
    return look();
}

} // namespace roost::fleet
