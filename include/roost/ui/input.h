#pragma once

// Curses knows no pastes, blocks after an Esc, and under tmux loses clicks past column 223. So keys are read here.

#include "roost/ui/grid.h"

namespace roost::ui {

struct Input {
    enum class Kind { character, key, paste, click, wheel_up, wheel_down };

    Kind kind = Kind::key;
    std::string text; ///< the character, the pasted text, or a key's name: `enter`, `up`, `ctrl-a`, `alt-b`
    Point at;

    bool is(std::string_view name) const { return kind <= Kind::key && text == name; }
};

/// Turns a terminal's bytes into inputs, however they are split across reads.
class InputDecoder {
public:
    std::vector<Input> feed(std::string_view bytes);

    /// The bytes so far end in an Esc, which is either that key or the start of another.
    bool undecided() const { return m_pending == "\x1b"; }

    /// Nothing followed: it was the Esc key.
    Input decide();

private:
    std::string m_pending;
    std::size_t m_searched = 0; ///< how much of an open paste is known not to hold its end

    std::size_t take_paste(std::string_view bytes, std::vector<Input>& inputs);
};

} // namespace roost::ui
