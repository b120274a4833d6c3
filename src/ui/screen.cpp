// The only file that knows curses.

#include "roost/ui/screen.h"

#include <algorithm>
#include <clocale>
#include <csignal>
#include <fcntl.h>
#include <langinfo.h>
#include <list>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS
#include "roost/ui/palette.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include <curses.h>

namespace roost::ui {
namespace {

constexpr std::string_view report_pastes = "\x1b[?2004h";
constexpr std::string_view report_mouse = "\x1b[?1000h\x1b[?1006h";
constexpr std::string_view report_nothing = "\x1b[?2004l\x1b[?1000l\x1b[?1006l";
constexpr std::array crashes{SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL};
constexpr Duration escape_delay = 10ms;

termios original_modes;

void send(std::string_view bytes) {
    std::ignore = write(STDOUT_FILENO, bytes.data(), bytes.size());
}

/// Curses cannot be called from a signal handler.
void restore_and_crash(int signal) {
    send(report_nothing);
    send("\x1b[0m\x1b[?25h\x1b[?1049l");
    tcsetattr(STDIN_FILENO, TCSANOW, &original_modes);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

/// A descriptor of its own: watching stdin would make stdout non-blocking too.
Fd open_keyboard() {
    const char* name = ttyname(STDIN_FILENO);
    if (name == nullptr || isatty(STDOUT_FILENO) == 0) {
        throw Error("this needs a terminal", "`roost ls` and `roost new TASK` work without one.");
    }
    // After `su` the terminal may be ours only by its alias.
    return open_file(access(name, R_OK) == 0 ? name : "/dev/tty", O_RDONLY | O_NOCTTY);
}

SCREEN* start_curses() {
    // ssh often brings along the name of a locale that this machine lacks.
    if (std::setlocale(LC_CTYPE, "") == nullptr) {
        std::setlocale(LC_CTYPE, "C.UTF-8");
    }
    tcgetattr(STDIN_FILENO, &original_modes);
    use_tioctl(true);
    SCREEN* screen = newterm(nullptr, stdout, stdin);
    if (screen == nullptr || tigetstr("cup") == nullptr) {
        endwin();
        throw Error(formatted("cannot draw on a terminal of type \"{}\"", env("TERM")),
                    "Set TERM to a type that this machine knows, such as xterm-256color.");
    }
    raw();
    noecho();
    nonl();
    typeahead(-1);
    return screen;
}

int usable_colours() {
    const bool usable = env("NO_COLOR").empty() && has_colors() && start_color() == OK && use_default_colors() == OK;
    // A direct-colour terminal reads any number past the first eight as RGB.
    return usable ? (COLORS > 256 ? 8 : COLORS) : 0;
}

attr_t attributes_of(Style style) {
    const auto when = [&](int attribute, attr_t value) { return (style.attributes & attribute) != 0 ? value : 0; };
    return when(Style::bold, A_BOLD) | when(Style::dim, A_DIM) | when(Style::italic, A_ITALIC) |
           when(Style::underline, A_UNDERLINE) | when(Style::reverse, A_REVERSE);
}

} // namespace

struct Screen::State {
    Handlers handlers;
    Fd keyboard = open_keyboard();
    std::optional<loop::FdWatch> watch;
    std::list<loop::SignalWatch> signals;
    std::optional<loop::ChildWatch> borrower;
    loop::Timer escape;
    InputDecoder decoder;
    SCREEN* curses = nullptr;
    Grid shown{0, 0};
    int colours = 0;
    bool utf8 = false;
    bool ending = false;

    void enter() {
        reset_prog_mode();
        send(report_pastes);
        send(handlers.mouse ? report_mouse : "");
        watch.emplace(keyboard.get(), [this] { read_keys(); });
        fit();
    }

    void leave() {
        watch.reset();
        send(report_nothing);
        endwin();
    }

    void fit() {
        if (winsize size{}; ioctl(keyboard.get(), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_row > 0) {
            resize_term(size.ws_row, size.ws_col);
        }
        clearok(curscr, true);
        shown = Grid(0, 0);
    }

    void read_keys() {
        std::array<char, 65536> buffer;
        const ssize_t size = read(keyboard.get(), buffer.data(), buffer.size());
        if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) {
            watch.reset();
            handlers.on_end();
            return;
        }
        const std::vector<Input> inputs = decoder.feed({buffer.data(), std::size_t(std::max<ssize_t>(size, 0))});
        escape.stop();
        if (decoder.undecided()) {
            escape.start(escape_delay, [this] { handlers.on_input({decoder.decide()}); });
        }
        handlers.on_input(inputs);
    }

    void on_signal(int signal) {
        if (!borrower && signal == SIGWINCH) {
            fit();
            handlers.on_stale();
        } else if (!borrower) {
            handlers.on_end();
        } else if (signal == SIGTERM || signal == SIGHUP) { // the others came from the keyboard, and are the borrower's
            ending = true;
            kill(borrower->pid(), signal);
        }
    }

    /// The characters to send for a glyph. Curses places what follows by the locale's idea of their width.
    std::array<wchar_t, 4> characters_of(const Glyph& glyph, int width) const {
        std::array<wchar_t, 4> characters{};
        const int measured = utf8 ? wcwidth(static_cast<wchar_t>(glyph.codes[0])) : 0;
        if (measured < 1 || measured > width) {
            return {to_ascii(glyph.codes[0])};
        }
        std::ranges::copy_if(glyph.codes, characters.begin(), [&](const char32_t& code) {
            return &code == glyph.codes.data() || wcwidth(static_cast<wchar_t>(code)) == 0;
        });
        return characters;
    }

    void draw_row(int y, std::span<const Glyph> row) const {
        std::vector<cchar_t> cells;
        cells.reserve(row.size());
        for (std::size_t x = 0; x < row.size();) {
            const int width = x + 1 < row.size() && row[x + 1].codes[0] == 0 ? 2 : 1;
            const Style style = adapt(row[x].style, colours);
            int pair =
                style.foreground < 0 && style.background < 0 ? 0 : alloc_pair(style.foreground, style.background);
            const auto characters = characters_of(row[x], width);
            setcchar(&cells.emplace_back(), characters.data(), attributes_of(style), 0, &pair);
            if (wcwidth(characters[0]) < width) {
                setcchar(&cells.emplace_back(), L" ", attributes_of(style), 0, &pair);
            }
            x += width;
        }
        mvadd_wchnstr(y, 0, cells.data(), static_cast<int>(cells.size()));
    }
};

Screen::Screen(Handlers handlers) : m_state(std::make_unique<State>()) {
    State& state = *m_state;
    state.handlers = std::move(handlers);
    // Before curses starts, or it takes these signals itself.
    for (const int signal : {SIGWINCH, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
        state.signals.emplace_back(signal, [&state, signal] { state.on_signal(signal); });
    }
    state.curses = start_curses();
    state.colours = usable_colours();
    state.utf8 = std::string_view(nl_langinfo(CODESET)) == "UTF-8";
    for (const int signal : crashes) {
        std::signal(signal, restore_and_crash);
    }
    state.enter();
}

Screen::~Screen() {
    m_state->leave();
    delscreen(m_state->curses);
    for (const int signal : crashes) {
        std::signal(signal, SIG_DFL);
    }
}

Grid Screen::blank() const {
    return {COLS, LINES};
}

void Screen::show(Grid grid) {
    State& state = *m_state;
    if (lent()) {
        return;
    }
    for (int y = 0; y < grid.area().height; ++y) {
        if (y >= state.shown.area().height || !std::ranges::equal(grid.row(y), state.shown.row(y))) {
            state.draw_row(y, grid.row(y));
        }
    }
    const Point cursor = grid.cursor.value_or(Point{});
    wmove(stdscr, cursor.y, cursor.x);
    curs_set(grid.cursor ? 1 : 0);
    wrefresh(stdscr);
    state.shown = std::move(grid);
}

void Screen::lend(const Command& command, std::function<void(int)> done) {
    State& state = *m_state;
    state.leave();
    try {
        state.borrower.emplace(spawn(command, {0, 1, 2}), [&state, done = std::move(done)](int status) {
            state.borrower.reset();
            state.enter();
            done(status);
            (state.ending ? state.handlers.on_end : state.handlers.on_stale)();
        });
    } catch (const Error&) {
        state.enter();
        throw;
    }
}

bool Screen::lent() const {
    return m_state->borrower.has_value();
}

void Screen::suspend() {
    m_state->leave();
    kill(0, SIGTSTP);
    m_state->enter();
}

} // namespace roost::ui
