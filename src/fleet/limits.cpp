#include "roost/fleet/limits.h"

#include <unistd.h>

#include "roost/fleet/lookup.h"
#include "roost/ipc/client.h"
#include "roost/util/format.h"
#include "roost/util/json.h"
#include "roost/util/paths.h"

namespace roost::fleet {
namespace {

/// The parent of each agent that is live or about to be, by id.
using Census = std::map<std::string, std::string>;

fs::path seats_dir() {
    return run_dir() / "seats";
}

/// A seat is a locked file, so one whose process died is free again.
Census held_seats() {
    Census census;
    for (const fs::path& file : list_dir(seats_dir())) {
        if (FileLock::try_lock(file)) {
            fs::remove(file);
        } else if (const auto parent = read_file_if_present(file)) {
            census[file.stem()] = *parent;
        }
    }
    return census;
}

/// Seats are read first: an agent gives its seat up only once it is live, so none is missed in between.
Census take_census() {
    Census census = held_seats();
    census.merge(ipc::call("census", Json::object()).at("live").get<Census>());
    return census;
}

std::optional<Error> crowding(const config::Settings& settings, const std::string& id, const std::string& parent) {
    Census census = take_census();
    census.erase(id);
    if (std::ssize(census) >= settings.max_agents) {
        return Error(formatted("cannot start {}: it would pass max_agents = {}", id, settings.max_agents),
                     "Stop some agents, run `roost park --idle`, or raise max_agents.", Exit::blocked);
    }
    const auto siblings = std::ranges::count(census, parent, &Census::value_type::second);
    if (!parent.empty() && siblings >= settings.max_children) {
        return Error(formatted("cannot start {}: {} would pass max_children = {}", id, parent, settings.max_children),
                     "End a child with `roost kill ID`, or raise max_children.", Exit::blocked);
    }
    return std::nullopt;
}

void check_depth(const config::Settings& settings, const std::string& id, const std::string& parent) {
    Strings ancestors;
    for (std::string next = parent; !next.empty() && !std::ranges::contains(ancestors, next);) {
        ancestors.push_back(next);
        const auto record = store::find_record(next);
        next = record ? record->parent : "";
    }
    if (std::ssize(ancestors) > settings.max_depth) {
        throw Error(
            formatted("cannot start {}: a child of {} would pass max_depth = {}", id, parent, settings.max_depth),
            "Do the task without a child, or raise max_depth.", Exit::blocked);
    }
}

} // namespace

Seat::Seat(const config::Settings& settings, const std::string& id, const std::string& parent)
    : m_parent(parent.empty() ? calling_agent() : parent),
      m_file(make_private_dir(seats_dir()) / formatted("{}.{}", id, random_hex(4))) {
    check_depth(settings, id, m_parent);
    const FileLock door(run_dir() / "seats.lock");
    if (crowding(settings, id, m_parent)) {
        // Some of those counted may have ended a moment ago.
        ipc::refresh();
        if (const auto refusal = crowding(settings, id, m_parent)) {
            throw Error(*refusal);
        }
    }
    m_held.emplace(m_file);
    append_file(m_file, m_parent);
}

Seat::~Seat() {
    unlink(m_file.c_str());
}

} // namespace roost::fleet
