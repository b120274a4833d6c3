#include "roost/store/session_log.h"

#include "roost/store/record.h"
#include "roost/util/format.h"
#include "roost/util/unicode.h"

namespace roost::store {

fs::path session_log_file(const std::string& id) {
    return record_dir(id) / "session.log";
}

fs::path progress_file(const std::string& id) {
    return record_dir(id) / ".progress.json";
}

std::string session_log_line(Time time, std::string_view text) {
    return formatted("{}  {}\n", format_time(time), printable(text));
}

std::string event_detail(const Event& event) {
    constexpr std::size_t width = 200;
    const std::string state = event.name == "state" ? string_at(event.data, "state") : "";
    return one_line(state.empty() || event.text.empty() ? state + event.text : state + ": " + event.text, width);
}

} // namespace roost::store
