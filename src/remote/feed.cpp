#include "roost/forge/forge.h"
#include "roost/ipc/client.h"
#include "roost/remote/relay.h"
#include "roost/remote/rows.h"
#include "roost/util/loop.h"

namespace roost::remote {
namespace {

constexpr std::size_t rows_per_frame = 32;

void send(const Json& frame) {
    if (!send_frame(1, frame)) {
        loop::stop();
    }
}

/// Passes on one line of `subscribe`, less the rows of other hosts: two hosts may follow each other.
void pass_on(const Json& update) {
    Json rows = Json::array();
    Strings ids;
    for (const Json& row : update.value("agents", Json::array())) {
        if (string_at(row, "host").empty()) {
            ids.push_back(string_at(row, "id"));
            rows.push_back(bounded(row.get<store::AgentView>()));
        }
        if (rows.size() == rows_per_frame) {
            send({{"agents", std::exchange(rows, Json::array())}});
        }
    }
    Strings removed = update.value("removed", Strings{});
    std::erase_if(removed, [](const std::string& id) { return id.contains(":"); });
    if (update.value("whole", false)) {
        send({{"agents", rows}, {"only", ids}});
    } else if (!rows.empty() || !removed.empty()) {
        send({{"agents", rows}, {"removed", removed}});
    }
}

} // namespace

void feed_fleet(FrameReader& link) {
    const loop::LineStream daemon(
        ipc::open_stream("subscribe", Json::object()).release(), ipc::max_message,
        [](std::string_view line) { pass_on(ipc::parse_reply(line)); }, loop::stop);
    const loop::FdWatch caller(0, [&] {
        if (!link.read_from(0)) {
            loop::stop();
        }
        while (link.next()) {
            ipc::call("look", {{"forge", forge::credentials()}}, heartbeat);
        }
    });
    loop::Timer timer;
    const loop::Callback beat = [&] {
        send(Json::object());
        timer.start(heartbeat, beat);
    };
    timer.start(heartbeat, beat);
    loop::run();
}

} // namespace roost::remote
