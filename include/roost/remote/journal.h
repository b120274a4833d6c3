#pragma once

#include <sys/types.h>

#include "roost/remote/wire.h"
#include "roost/util/files.h"

namespace roost::remote {

/// The frames that a lasting call has sent, on the host's disk. Its existence shows that the call has begun, and its
/// lock that the call still runs.
class Journal {
public:
    explicit Journal(const std::string& call_id);

    /// Whether this process is the one to run the call.
    bool claim();
    void add(const Json& frame);

    // For a process that did not get the claim.

    /// The process that runs the call; zero if it has ended.
    pid_t runner() const;

    /// The frames that this object has not yet returned, one at a time.
    std::optional<Json> next();

    /// Deletes the journals that nobody will ask for.
    static void prune();

private:
    fs::path m_folder;
    std::optional<FileLock> m_running;
    Fd m_file;
    std::size_t m_size = 0;
    FrameReader m_frames;
};

} // namespace roost::remote
