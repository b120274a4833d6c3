#pragma once

// The agent programs' own transcripts, read as `store::Message`s. Each is a file of JSON lines that only grows.

#include "roost/store/conversation.h"
#include "roost/store/record.h"

namespace roost::agents {

/// How far an agent's transcripts have been read, and what they added up to. It outlasts a change of file.
struct TranscriptCursor {
    fs::path file;
    std::uint64_t offset = 0;
    std::string tail; ///< `fingerprint_before` the offset, which shows a file that was rewritten
    Time latest = 0;  ///< of the rows read
    Time floor = 0;   ///< rows up to this time were read in an earlier file, of which this one may hold a copy
    Strings recent;   ///< things lately seen, for programs that write a row again when it changes
    store::Usage usage;

    // The reply counted last, whose figures a later row may correct.
    std::string reply;
    std::int64_t reply_input = 0;
    std::int64_t reply_output = 0;
};

/// Goes on in another file, or from the start of the same one, without telling anything twice.
void turn_to(TranscriptCursor& cursor, const fs::path& file);

/// Hands over the messages after the cursor, and moves it. `format` is an adapter's `transcript` key. Damaged rows are
/// skipped, and so are those after a non-zero `until`.
void read_transcript(std::string_view format, TranscriptCursor& cursor, const store::MessageSink& sink, Time until = 0);

/// What the agent last said, if that is its last message; empty otherwise. Reads only the file's end.
std::string last_answer(std::string_view format, const fs::path& file);

} // namespace roost::agents
