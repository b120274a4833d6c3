#pragma once

// What two roosts say over ssh. The caller runs `roost remote-link` on the host, waits for its greeting, and sends one
// request. Each frame is a marker and a JSON object on one line; other lines, such as a shell's, are skipped.
//   greeting  {"protocol": N, "version": TEXT}
//   a verb    {"op": "call", ...}, then {"typed": HEX}, {"end_of_input": true} or {"interrupt": true}
//             answered by {"out": HEX} and {"err": HEX}, and last {"exit": N, "attach": ID}
//   the fleet {"op": "follow"}, then {"look": true}
//             answered by {"agents": [VIEW...]}, {"removed": [ID...]}, {"only": [ID...]}, and {} as a sign of life

#include <deque>

#include "roost/util/clock.h"
#include "roost/util/json.h"

namespace roost::remote {

/// Raise it when either side could misread the other.
inline constexpr int protocol = 1;

inline constexpr std::size_t max_frame = 8 << 20;
inline constexpr std::size_t max_noise = 1 << 20; ///< between two frames
inline constexpr Duration heartbeat = 5s;

std::string encode_frame(const Json& frame);

/// Finds the frames in a stream of bytes.
class FrameReader {
public:
    /// Reads once from a descriptor that is ready. False at its end.
    bool read_from(int fd);

    /// Throws for a frame that is malformed or too long, or for too much that is no frame.
    void feed(std::string_view bytes);

    std::optional<Json> next();

private:
    std::string m_partial;
    std::size_t m_noise = 0;
    std::deque<Json> m_frames;

    void take_line();
};

/// Writes a frame, waiting for room. False if the other end has gone, or once `give_up` says so.
bool send_frame(int fd, const Json& frame, const std::function<bool()>& give_up = {});

} // namespace roost::remote
