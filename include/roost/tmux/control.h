#pragma once

#include <deque>

#include "roost/tmux/protocol.h"
#include "roost/util/loop.h"

namespace roost::tmux {

/// One `tmux -CC` client on a private hub session, from making the hub to reaping the client.
///
/// A control client that connects while notifications fire crashes tmux before 3.7. So it connects behind a fence: a
/// hook of the hub holds tmux's notification queue until the client is attached. The hub's pane and that hook both run
/// `roost hold` on a FIFO that only we write, so neither outlives us.
class ControlClient {
public:
    enum class Stage { fencing, attaching, ready, leaving, ended };

    struct Events {
        loop::Callback on_stage; ///< it has become ready, or has ended
        loop::Callback on_notification;
        std::function<void(const Reply&)> on_reply;
    };

    ControlClient(const fs::path& socket, Events events);
    ~ControlClient();

    Stage stage() const { return m_stage; }
    pid_t pid() const { return m_child ? m_child->pid() : 0; }
    const std::string& hub() const { return m_hub; }

    /// Why it ended without being asked to.
    const std::string& failure() const { return m_failure; }

    /// Only when ready. `text` comes from `frame_request`.
    void send(const std::string& text, const std::string& nonce);

    /// Detaches once open requests are answered.
    void leave();

private:
    fs::path m_socket;
    Events m_events;
    std::string m_hub;
    Stage m_stage = Stage::fencing;
    bool m_leave_wanted = false;
    std::string m_failure;

    ScratchFile m_hub_fifo;
    ScratchFile m_fence_fifo;
    Fd m_hub_lifeline;
    Fd m_fence;
    std::optional<loop::AsyncRun> m_hub_maker;
    std::optional<loop::ChildWatch> m_child;
    std::optional<loop::LineStream> m_stream;
    loop::Timer m_poll;
    loop::Timer m_deadline;

    std::deque<std::string> m_nonces;
    Strings m_lines;

    void await_fence();
    void attach();
    void attached();
    void read_line(std::string_view line);
    void detach_if_due();
    void end(const std::string& failure);
};

/// The other end of those FIFOs. Returns when the lifeline's writer has gone; given a fence, also when that is
/// released, or after a few seconds.
void hold(const fs::path& lifeline_fifo, const fs::path& fence_fifo);

} // namespace roost::tmux
