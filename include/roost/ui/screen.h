#pragma once

#include "roost/ui/input.h"
#include "roost/util/loop.h"

namespace roost::ui {

/// The terminal, for as long as this lives: inputs come from the loop, and grids go out. Any exit restores it.
class Screen {
public:
    struct Handlers {
        std::function<void(const std::vector<Input>&)> on_input; ///< all that one read brought
        loop::Callback on_stale;                                 ///< it was resized or lent, and needs a new frame
        loop::Callback on_end;                                   ///< it hung up, or a signal asks us to leave
        bool mouse = false;
    };

    /// Throws if there is no terminal, or it cannot place the cursor.
    explicit Screen(Handlers handlers);
    ~Screen();

    /// An empty grid of the terminal's size.
    Grid blank() const;

    /// Sends what differs from the last frame. Does nothing while the terminal is lent.
    void show(Grid grid);

    /// Gives the terminal to a program until it ends. The loop goes on meanwhile.
    void lend(const Command& command, std::function<void(int status)> done);
    bool lent() const;

    /// Ctrl-Z.
    void suspend();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace roost::ui
