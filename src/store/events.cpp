#include "roost/store/events.h"

#include <fcntl.h>
#include <unistd.h>

#include "roost/store/record.h"
#include "roost/util/error.h"

namespace roost::store {
namespace {

std::optional<Event> parse_event(std::string_view line) {
    try {
        Json json = parse_json(line, "an event");
        Event event{.name = string_at(json, "event"),
                    .source = string_at(json, "source"),
                    .text = string_at(json, "text"),
                    .time = parse_time(string_at(json, "time"))};
        if (event.name.empty()) {
            return std::nullopt;
        }
        for (const char* taken : {"event", "source", "text", "time"}) {
            json.erase(taken);
        }
        event.data = std::move(json);
        return event;
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace

fs::path events_file(const std::string& id) {
    return record_dir(id) / "events.jsonl";
}

Json event_to_json(const Event& event) {
    Json json = event.data;
    json["time"] = format_time(event.time);
    json["event"] = event.name;
    json["source"] = event.source;
    if (!event.text.empty()) {
        json["text"] = event.text;
    }
    return json;
}

void append_event(const std::string& id, const Event& event) {
    const fs::path path = events_file(id);
    const Fd file = open_file(path, O_RDWR | O_CREAT | O_APPEND);
    const FileLock lock(path);
    // A crash or a full disk may have torn the last line; this event must not join it.
    char last = '\n';
    const off_t size = lseek(file.get(), 0, SEEK_END);
    const bool torn = size > 0 && pread(file.get(), &last, 1, size - 1) == 1 && last != '\n';
    write_all(file.get(), (torn ? "\n" : "") + dump_json(event_to_json(event)) + "\n", path);
}

std::vector<Event> read_events(const std::string& id, std::uint64_t& offset) {
    const fs::path path = events_file(id);
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) {
        return {};
    }
    // Someone may have cut the file short.
    offset = std::min<std::uint64_t>(offset, lseek(file.get(), 0, SEEK_END));
    lseek(file.get(), static_cast<off_t>(offset), SEEK_SET);
    std::string text = read_all(file.get(), path);
    text.resize(text.rfind('\n') + 1);
    std::vector<Event> events;
    for (const std::string& line : split(text, '\n')) {
        offset += line.size() + 1;
        if (auto event = parse_event(line)) {
            event->end = offset;
            events.push_back(std::move(*event));
        }
    }
    return events;
}

} // namespace roost::store
