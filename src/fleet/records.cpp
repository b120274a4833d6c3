#include "roost/fleet/records.h"

#include "roost/agents/transcript.h"
#include "roost/config/adapter.h"
#include "roost/store/ending.h"
#include "roost/store/fields.h"
#include "roost/store/session_log.h"
#include "roost/util/error.h"
#include "roost/util/format.h"
#include "roost/util/lines.h"
#include "roost/util/unicode.h"

namespace roost::store {

struct Progress {
    std::uint64_t logged = 0; ///< bytes of `events.jsonl` that `session.log` covers
    std::uint64_t read = 0;   ///< and that the conversation covers
    ConversationMark written;
    bool from_transcript = false; ///< until a transcript says something, events stand in for it
    Time salvaged = 0;            ///< messages up to this time were taken over from a damaged file
    agents::TranscriptCursor cursor;
};

template <class Io>
void fields(Io& io, Progress& progress) {
    io("logged", progress.logged);
    io("read", progress.read);
    io("written", progress.written.size);
    io("written_tail", progress.written.tail);
    io("from_transcript", progress.from_transcript);
    io.time("salvaged", progress.salvaged);
    agents::TranscriptCursor& cursor = progress.cursor;
    io("transcript", cursor.file);
    io("offset", cursor.offset);
    io("tail", cursor.tail);
    io.time("latest", cursor.latest);
    io.time("floor", cursor.floor);
    io("recent", cursor.recent);
    io("reply", cursor.reply);
    io("reply_input", cursor.reply_input);
    io("reply_output", cursor.reply_output);
    io("model", cursor.usage.model);
    io("input_tokens", cursor.usage.input_tokens);
    io("output_tokens", cursor.usage.output_tokens);
    io("tools", cursor.usage.tools);
    io("errors", cursor.usage.errors);
}

} // namespace roost::store

namespace roost::fleet {
namespace {

using store::Event;
using store::Message;
using store::Progress;

/// A mistake in the config must not make history unreadable.
config::Settings settings_or_defaults(const fs::path& project) {
    try {
        return config::load_settings(project);
    } catch (const Error&) {
        return {};
    }
}

/// Reads the sources again, but keeps what the file holds: the agent's program may have deleted its transcript since.
Progress recover(const std::string& id, const Progress& lost, bool has_transcript) {
    Progress progress{.logged = lost.logged};
    if (path_taken(store::conversation_file(id))) {
        progress.salvaged = store::ConversationWriter::salvage(id, progress.written);
        progress.from_transcript = has_transcript && progress.salvaged != 0;
        if (lost.written.tail.empty() && path_taken(store::session_log_file(id))) {
            store::read_events(id, progress.logged);
        }
    }
    return progress;
}

void extend_session_log(const store::Record& record, Progress& progress) {
    const bool opens = progress.logged == 0;
    std::string lines;
    for (const Event& event : store::read_events(record.id, progress.logged)) {
        // An agent program's hooks report each tool call; the changes of state that follow say enough.
        if (event.source != "hook") {
            const std::string_view teller = event.source == "emit" ? "emitted " : "";
            const std::string detail = event_detail(event);
            const std::string_view gap = detail.empty() ? "" : (event.name == "state" ? " " : ": ");
            lines += store::session_log_line(event.time,
                                             formatted("{}{}{}{}", teller, one_line(event.name, 80), gap, detail));
        }
    }
    if (opens && progress.logged != 0) {
        const std::string opening = formatted("{} ({}) in {}: {}", record.id, record.exec ? "command" : record.agent,
                                              record.dir.string(), one_line(record.task, 200));
        lines.insert(0, store::session_log_line(record.created, opening));
    }
    append_file(store::session_log_file(record.id), lines);
}

std::optional<Message> message_of(const Event& event) {
    const bool own = event.source == "roost";
    if (own && (event.name == "sent" || event.name == "answered")) {
        return Message{.role = Message::Role::user, .time = event.time, .text = event.text};
    }
    if (!own && (event.name == "idle" || event.name == "waiting")) {
        return Message{.role = Message::Role::assistant, .time = event.time, .text = event.text};
    }
    return std::nullopt;
}

/// One pass over what is new in an agent's events and transcripts.
class ConversationUpdate {
public:
    ConversationUpdate(const store::Record& record, std::string format, Progress& progress)
        : m_record(record), m_format(std::move(format)), m_progress(progress), m_writer(record.id, progress.written) {}

    void run() {
        if (m_progress.written.size == 0 && !m_record.task.empty()) {
            add({.role = Message::Role::user, .time = m_record.created, .text = m_record.task});
        }
        const std::vector<Event> events = store::read_events(m_record.id, m_progress.read);
        follow_transcripts(events);
        for (const Event& event : events) {
            const auto message = m_progress.from_transcript ? std::nullopt : message_of(event);
            if (message && !message->text.empty()) {
                add(*message);
            }
        }
        m_progress.written = m_writer.commit();
    }

private:
    const store::Record& m_record;
    std::string m_format;
    Progress& m_progress;
    store::ConversationWriter m_writer;

    void add(const Message& message) {
        if (m_progress.salvaged == 0 || message.time > m_progress.salvaged) {
            m_writer.add(message);
        }
    }

    void read_on(Time until) {
        const auto take = [&](const Message& message) {
            if (!std::exchange(m_progress.from_transcript, true)) {
                m_writer.restart();
            }
            add(message);
        };
        agents::read_transcript(m_format, m_progress.cursor, take, until);
    }

    /// The agent may have been through several conversations since the last pass.
    void follow_transcripts(const std::vector<Event>& events) {
        std::vector<std::pair<fs::path, Time>> visits;
        for (const Event& event : events) {
            if (event.name == "conversation" && event.source == "roost") {
                visits.emplace_back(string_at(event.data, "transcript"), event.time);
            }
        }
        visits.emplace_back(store::load_status(m_record.id).transcript, now());
        for (auto visit = visits.begin(); visit != visits.end(); ++visit) {
            const fs::path left = m_progress.cursor.file;
            if (!visit->first.empty() && visit->first != left) {
                // What it said after coming back to this file belongs after the conversations in between.
                const bool returns = std::any_of(visit, visits.end(), [&](auto& later) { return later.first == left; });
                read_on(returns ? visit->second : 0);
                agents::turn_to(m_progress.cursor, visit->first);
            }
        }
        read_on(0);
    }
};

store::Record write_closing_figures(const store::Record& record, const store::Usage& usage) {
    const auto settle = [&](store::Record& current) {
        store::note_ending(current, store::load_status(current.id));
        if (current.ended != 0 && usage.input_tokens >= current.usage.input_tokens) {
            current.usage = usage;
        }
    };
    store::Record settled = record;
    settle(settled);
    return record_to_text(settled) == record_to_text(record) ? record : store::update_record(record.id, settle);
}

} // namespace

void refresh_record(const std::string& id) {
    const std::optional<store::Record> record = store::find_record(id);
    if (!record) {
        return;
    }
    const FileLock lock(store::record_dir(id) / ".refresh-lock");
    const config::Settings settings = settings_or_defaults(record->project);
    const std::string format = record->exec ? "" : config::find_adapter(settings, record->agent).transcript;
    auto progress = store::load_or_default<Progress>(store::progress_file(id));
    if (!store::ConversationWriter::can_continue(id, progress.written)) {
        progress = recover(id, progress, !format.empty());
    }
    ConversationUpdate(*record, format, progress).run();
    extend_session_log(*record, progress);
    write_file(store::progress_file(id), dump_json(progress) + "\n");
    const store::Record settled = write_closing_figures(*record, progress.cursor.usage);
    if (settings.mirror) {
        mirror_record(settled);
    }
}

bool refresh_records(const Strings& ids, Console& console) {
    bool well = true;
    for (const std::string& id : ids) {
        try {
            refresh_record(id);
        } catch (const std::exception& error) {
            // One that was removed meanwhile has nothing left to be wrong.
            if (path_taken(store::record_dir(id))) {
                console.warn(formatted("the record of {} is not up to date: {}", id, error.what()));
                well = false;
            }
        }
    }
    return well;
}

} // namespace roost::fleet
