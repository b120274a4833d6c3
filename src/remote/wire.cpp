#include "roost/remote/wire.h"

#include <poll.h>
#include <unistd.h>

#include "roost/util/error.h"
#include "roost/util/streams.h"
#include "roost/util/text.h"

namespace roost::remote {
namespace {

constexpr std::string_view marker = "@roost-frame:";

} // namespace

std::string encode_frame(const Json& frame) {
    return std::string(marker) + dump_json(frame) + "\n";
}

bool FrameReader::read_from(int fd) {
    std::string bytes;
    const bool open = read_some(fd, bytes);
    feed(bytes);
    return open;
}

void FrameReader::feed(std::string_view bytes) {
    for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos; bytes.remove_prefix(end + 1)) {
        m_partial += bytes.substr(0, end);
        take_line();
    }
    m_partial += bytes;
    if (m_partial.size() > max_frame) {
        throw Error("it sent a line of more than " + format_size(max_frame));
    }
}

void FrameReader::take_line() {
    const std::string line = std::exchange(m_partial, {});
    const std::size_t start = line.find(marker);
    if (start == std::string::npos) {
        if ((m_noise += line.size() + 1) > max_noise) {
            throw Error("it sent more than " + format_size(max_noise) + " of text that is not roost's");
        }
        return;
    }
    Json frame = parse_json(std::string_view(line).substr(start + marker.size()), "what it sent");
    if (!frame.is_object()) {
        throw Error("what it sent is not a JSON object");
    }
    m_frames.push_back(std::move(frame));
    m_noise = 0;
}

std::optional<Json> FrameReader::next() {
    if (m_frames.empty()) {
        return std::nullopt;
    }
    Json frame = std::move(m_frames.front());
    m_frames.pop_front();
    return frame;
}

bool send_frame(int fd, const Json& frame, const std::function<bool()>& give_up) {
    const std::string text = encode_frame(frame);
    for (std::string_view rest = text; !rest.empty();) {
        const ssize_t size = write(fd, rest.data(), rest.size());
        if (size >= 0) {
            rest.remove_prefix(size);
        } else if ((errno != EAGAIN && errno != EINTR) || (give_up && give_up())) {
            return false;
        } else {
            pollfd room{fd, POLLOUT, 0};
            poll(&room, 1, 500);
        }
    }
    return true;
}

} // namespace roost::remote
