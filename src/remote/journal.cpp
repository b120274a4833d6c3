#include "roost/remote/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include "roost/remote/relay.h"
#include "roost/store/record.h"
#include "roost/util/paths.h"

namespace roost::remote {
namespace {

constexpr std::size_t max_output = 16 << 20;

fs::path journals_dir() {
    return run_dir() / "calls";
}

} // namespace

Journal::Journal(const std::string& call_id) : m_folder(journals_dir() / call_id) {
    if (!store::is_valid_id(call_id)) {
        throw Error("the call has no valid id");
    }
    make_private_dir(m_folder);
}

bool Journal::claim() {
    const FileLock claiming(m_folder / "claim");
    const bool first = !path_taken(m_folder / "frames");
    if (first) {
        m_running.emplace(m_folder / "running");
        write_file(m_folder / "pid", std::to_string(getpid()));
    }
    m_file = open_file(m_folder / "frames", first ? O_WRONLY | O_CREAT | O_APPEND : O_RDONLY);
    return first;
}

void Journal::add(const Json& frame) {
    if (m_size < max_output || frame.contains("exit")) {
        const std::string text = encode_frame(frame);
        // A full disk costs only the replay, so the verb goes on.
        m_size += std::max<ssize_t>(write(m_file.get(), text.data(), text.size()), 0);
    }
}

pid_t Journal::runner() const {
    if (FileLock::try_lock(m_folder / "running", FileLock::Mode::shared)) {
        return 0;
    }
    return static_cast<pid_t>(parse_integer(read_file(m_folder / "pid")).value_or(0));
}

std::optional<Json> Journal::next() {
    std::optional<Json> frame;
    while (!(frame = m_frames.next()) && m_frames.read_from(m_file.get())) {
    }
    return frame;
}

void Journal::prune() {
    const auto too_old = fs::file_time_type::clock::now() - journal_life;
    for (const fs::path& folder : list_dir(journals_dir())) {
        std::error_code ignored;
        if (fs::last_write_time(folder, ignored) < too_old &&
            fs::last_write_time(folder / "frames", ignored) < too_old && !ignored &&
            Journal(folder.filename()).runner() == 0) {
            for (const fs::path& file : list_dir(folder)) {
                fs::remove(file, ignored);
            }
            fs::remove(folder, ignored);
        }
    }
}

} // namespace roost::remote
