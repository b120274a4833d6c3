#include "roost/store/hook_queue.h"

#include <algorithm>

#include "roost/util/format.h"
#include "roost/util/paths.h"

namespace roost::store {
namespace {

constexpr int lane_count = 8;

/// Holds a file `NUMBER.ID` for each call, with its arguments a line each.
fs::path lane_dir(const std::string& lane) {
    return run_dir() / "hook-calls" / lane;
}

std::vector<fs::path> calls_in(const std::string& lane) {
    std::vector<fs::path> calls = list_dir(lane_dir(lane));
    std::erase_if(calls, [](const fs::path& file) { return file.filename().native().starts_with('.'); });
    return calls;
}

std::int64_t number_of(const fs::path& call) {
    return parse_integer(split(call.filename().native(), '.').front()).value_or(0);
}

std::string id_of(const fs::path& call) {
    const std::string name = call.filename();
    return name.substr(name.find('.') + 1);
}

/// The one that holds calls of this agent, else the shortest.
std::string lane_for(const std::string& id) {
    std::vector<std::size_t> lengths;
    for (int lane = 0; lane < lane_count; ++lane) {
        const std::vector<fs::path> calls = calls_in(std::to_string(lane));
        if (std::ranges::count(calls, id, id_of) > 0) {
            return std::to_string(lane);
        }
        lengths.push_back(calls.size());
    }
    return std::to_string(std::ranges::min_element(lengths) - lengths.begin());
}

} // namespace

std::string queue_hook_call(const HookCall& call) {
    std::string lane = lane_for(call.id);
    const std::vector<fs::path> calls = calls_in(lane);
    const std::int64_t number = calls.empty() ? 0 : number_of(calls.back()) + 1;
    write_file(make_private_dir(lane_dir(lane)) / formatted("{:012}.{}", number, call.id),
               join(call.arguments(), "\n"));
    return lane;
}

Strings lanes_with_hook_calls() {
    Strings lanes;
    for (int lane = 0; lane < lane_count; ++lane) {
        if (!calls_in(std::to_string(lane)).empty()) {
            lanes.push_back(std::to_string(lane));
        }
    }
    return lanes;
}

void serve_hook_lane(const std::string& lane, const std::function<void(const HookCall&)>& run) {
    // Whoever found the lock taken has left, so its holder looks again after letting go.
    while (!calls_in(lane).empty()) {
        const auto lock = FileLock::try_lock(lane_dir(lane) / ".lock");
        if (!lock) {
            return;
        }
        for (const fs::path& file : calls_in(lane)) {
            if (const Strings lines = split(read_file(file), '\n'); lines.size() == 4) {
                run({lines[0], lines[1], lines[2], lines[3]});
            }
            fs::remove(file);
        }
    }
}

} // namespace roost::store
