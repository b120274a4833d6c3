#include "roost/tmux/control.h"

#include <array>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

#include "roost/tmux/listing.h"
#include "roost/util/error.h"
#include "roost/util/platform.h"
#include "roost/util/streams.h"

namespace roost::tmux {
namespace {

constexpr Duration fence_limit = 5s;
constexpr Duration connect_limit = 3s; ///< we give up well before the fence falls
constexpr std::size_t stream_limit = 64 << 20;

Line make_hub(const std::string& hub, const fs::path& hub_fifo, const fs::path& fence_fifo) {
    const std::string target = "=" + hub + ":";
    const std::string self = platform::executable();
    const Strings fence{self, "hold", hub_fifo, fence_fifo};
    return {{"new-session", "-d", "-E", "-s", hub, "-n", "roost", "-c", "/", "--", self, "hold", hub_fifo},
            // With this on, tmux crashes if any other client leaves while ours is detaching.
            {"set-option", "-t", target, "destroy-unattached", "off"},
            {"set-option", "-t", target, "detach-on-destroy", "on"},
            {"set-option", "-p", "-t", target, "remain-on-exit", "off"},
            {"set-option", "-p", "-t", target, "@roost_run", std::string(hub_run)},
            {"set-option", "-t", target, "@roost_fence", shell_line(fence) + " >/dev/null 2>&1 || :"},
            {"set-hook", "-t", target, "session-created", "run-shell '#{@roost_fence}'"}};
}

} // namespace

ControlClient::ControlClient(const fs::path& socket, Events events)
    : m_socket(socket), m_events(std::move(events)), m_hub(std::string(hub_prefix) + random_hex(2)) {
    if (mkfifo(m_hub_fifo.path().c_str(), 0600) != 0 || mkfifo(m_fence_fifo.path().c_str(), 0600) != 0) {
        throw_errno("cannot make a FIFO");
    }
    m_hub_lifeline = open_file(m_hub_fifo.path(), O_RDWR);
    Command command = batch_command(socket);
    command.input = render(make_hub(m_hub, m_hub_fifo.path(), m_fence_fifo.path())) + "\n";
    m_hub_maker.emplace(command, [this](const Outcome& outcome) {
        if (!outcome.ok() && m_stage == Stage::fencing) {
            end("tmux did not make the hub session: " + outcome.reason());
        }
    });
    m_deadline.start(connect_limit, [this] { end("the control client did not connect in time"); });
    await_fence();
}

ControlClient::~ControlClient() = default;

void ControlClient::await_fence() {
    // Opening for writing succeeds only once the hook has the other end, and so holds tmux's queue.
    m_poll.start(1ms, [this] {
        m_fence = Fd(open(m_fence_fifo.path().c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
        try {
            m_fence ? attach() : await_fence();
        } catch (const Error& error) {
            end(error.what());
        }
    });
}

void ControlClient::attach() {
    Fd terminal = open_raw_terminal();
    const Command command{.argv = {"tmux", "-u", "-N", "-S", m_socket, "-CC", "attach-session", "-E", "-f",
                                   "no-output,ignore-size", "-t", "=" + m_hub + ":"}};
    m_child.emplace(spawn(command, {.terminal = ptsname(terminal.get())}), [this](int /*status*/) {
        end(m_stage == Stage::leaving ? "" : "the control client was detached");
    });
    // Only the child's exit counts as the end: a pane's text could imitate `%exit`.
    m_stream.emplace(std::move(terminal), stream_limit, [this](std::string_view line) { read_line(line); }, [] {});
    m_stage = Stage::attaching;
}

void ControlClient::attached() {
    m_stage = Stage::ready;
    m_deadline.stop();
    std::ignore = write(m_fence.get(), "!", 1);
    m_fence.close();
    detach_if_due();
    m_events.on_stage();
}

void ControlClient::read_line(std::string_view line) {
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    if (m_stage == Stage::attaching) {
        if (line.starts_with("%end ")) {
            attached();
        }
    } else if (m_nonces.empty()) {
        if (line.starts_with('%') && !line.starts_with("%begin ") && !line.starts_with("%end ")) {
            m_events.on_notification();
        }
    } else {
        m_lines.emplace_back(line);
        if (ends_request(line, m_nonces.front())) {
            const ControlReply result = parse_control_reply(m_lines, m_nonces.front());
            m_lines.clear();
            m_nonces.pop_front();
            detach_if_due();
            m_events.on_reply(result.reply);
            if (!result.notifications.empty()) {
                m_events.on_notification();
            }
        }
    }
}

void ControlClient::send(const std::string& text, const std::string& nonce) {
    m_nonces.push_back(nonce);
    m_stream->write(text);
}

void ControlClient::leave() {
    // A client that is half connected is the very thing that crashes tmux, so it finishes first.
    m_leave_wanted = true;
    detach_if_due();
}

void ControlClient::detach_if_due() {
    if (m_leave_wanted && m_stage == Stage::ready) {
        m_stage = Stage::leaving;
    }
    if (m_stage == Stage::leaving && m_nonces.empty() && !m_deadline.running()) {
        m_stream->write("\n");
        m_deadline.start(connect_limit, [this] { end(""); });
    }
}

void ControlClient::end(const std::string& failure) {
    m_stage = Stage::ended;
    m_failure = failure;
    m_poll.stop();
    m_deadline.stop();
    m_stream.reset();
    m_events.on_stage();
}

void hold(const fs::path& lifeline_fifo, const fs::path& fence_fifo) {
    const Fd lifeline = open_file(lifeline_fifo, O_RDONLY | O_NONBLOCK);
    char released = 0;
    if (read(lifeline.get(), &released, 1) == 0) {
        return; // the writer has gone already
    }
    const Fd fence = fence_fifo.empty() ? Fd() : open_file(fence_fifo, O_RDONLY | O_NONBLOCK);
    std::array<pollfd, 2> fifos{{{lifeline.get(), POLLIN, 0}, {fence.get(), POLLIN, 0}}};
    while (poll(fifos.data(), fifos.size(), fence ? static_cast<int>(fence_limit.count()) : -1) < 0 && errno == EINTR) {
    }
    if (read(fence.get(), &released, 1) != 1) {
        // The writer died, perhaps while its client was connecting: let tmux see that client go first.
        std::this_thread::sleep_for(200ms);
    }
}

} // namespace roost::tmux
