#include "roost/agents/transcript.h"

#include <random>

#include "roost/config/adapter.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace roost::test {
namespace {

using agents::TranscriptCursor;
using store::Message;
using Messages = std::vector<Message>;

/// Each is the same four turns of a real program against a scripted model, with a resume before the last.
fs::path fixture(const std::string& format) {
    return source_dir() / "tests/fixtures/transcripts" / (format + ".jsonl");
}

Messages read_on(const std::string& format, TranscriptCursor& cursor) {
    Messages messages;
    agents::read_transcript(format, cursor, [&](const Message& message) { messages.push_back(message); });
    return messages;
}

Messages read_whole(const std::string& format) {
    TranscriptCursor cursor{.file = fixture(format)};
    return read_on(format, cursor);
}

TEST_CASE("Every built-in agent's transcript reads as the same conversation", "[records]") {
    for (const std::string& format : config::builtin_adapters()) {
        INFO(format);
        TranscriptCursor cursor{.file = fixture(format)};
        const Messages messages = read_on(format, cursor);
        Strings roles;
        for (const Message& message : messages) {
            roles.push_back(std::string(name_of(message.role)) + (message.error ? "!" : ""));
        }
        REQUIRE(join(roles, " ") ==
                "user assistant user tool_use tool_result assistant user assistant! user assistant");
        CHECK(messages[0].text == "MOCK_HI first");
        CHECK(messages[1].text == "Mock answer 1.");
        CHECK(gist(messages[3]).contains("mock.txt"));
        CHECK_FALSE(messages[3].call.empty());
        CHECK(messages[3].call == messages[4].call);
        CHECK_FALSE(messages[4].text.empty());
        CHECK(messages[7].text.contains("mock failure 400"));
        CHECK(messages[8].text == "MOCK_HI again\nsecond line");
        CHECK(format_time(messages[0].time).starts_with("2027-01-02T18:4"));
        CHECK(std::ranges::is_sorted(messages, {}, &Message::time));

        CHECK(cursor.usage.input_tokens == 40);
        CHECK(cursor.usage.output_tokens == 20);
        CHECK(cursor.usage.tools == std::map<std::string, std::int64_t>{{messages[3].tool, 1}});
        CHECK(cursor.usage.errors == 1);
        CHECK_FALSE(cursor.usage.model.empty());
        CHECK(agents::last_answer(format, fixture(format)) == messages[9].text);
    }
}

TEST_CASE("A transcript reads the same wherever its writer pauses", "[records]") {
    const Sandbox sandbox;
    std::mt19937 random(6);
    for (const std::string& format : config::builtin_adapters()) {
        INFO(format);
        const std::string whole = read_file(fixture(format));
        TranscriptCursor cursor{.file = sandbox.root / format};
        Messages messages;
        for (std::size_t at = 0, size = 0; at < whole.size(); at += size) {
            size = 1 + random() % 700;
            append_file(cursor.file, whole.substr(at, size));
            std::ranges::copy(read_on(format, cursor), std::back_inserter(messages));
        }
        CHECK(messages == read_whole(format));
        CHECK(cursor.usage.input_tokens == 40);
    }
}

TEST_CASE("Rows of the wrong shape do not hide the rest of a transcript", "[records]") {
    const Sandbox sandbox;
    const std::string junk = "\n{\"type\":\"user\",\"mess\n[1]\n7\n\xff\xfe\n" + std::string(5000, '[') +
                             "\n{\"type\":\"user\",\"message\":7,\"payload\":[],\"part\":3,\"content\":[4]}\n";
    for (const std::string& format : config::builtin_adapters()) {
        INFO(format);
        TranscriptCursor cursor{.file = sandbox.root / format};
        write_file(cursor.file, replace_all(read_file(fixture(format)), "\n", "\r" + junk));
        CHECK(read_on(format, cursor) == read_whole(format));
    }
}

TEST_CASE("A transcript that is copied or rewritten tells nothing twice", "[records]") {
    const Sandbox sandbox;
    const std::string later = R"({"type":"user","timestamp":"2027-01-03T00:00:00.000Z","message":{"content":"later"}})"
                              "\n";
    TranscriptCursor cursor{.file = sandbox.root / "first"};
    write_file(cursor.file, read_file(fixture("claude")));
    read_on("claude", cursor);
    SECTION("copied") {
        agents::turn_to(cursor, sandbox.root / "second");
        write_file(cursor.file, read_file(fixture("claude")) + later);
    }
    SECTION("cut back") {
        write_file(cursor.file, read_file(fixture("claude")).substr(0, 12000) + "\n" + later);
    }
    const Messages messages = read_on("claude", cursor);
    REQUIRE(messages.size() == 1);
    CHECK(messages[0].text == "later");
    CHECK(cursor.usage.input_tokens == 40);
}

TEST_CASE("A reply that claude writes in several rows is counted once", "[records]") {
    const Sandbox sandbox;
    TranscriptCursor cursor{.file = sandbox.root / "transcript"};
    for (const int output : {1, 30}) {
        const Json usage{{"input_tokens", 2}, {"cache_read_input_tokens", 100}, {"output_tokens", output}};
        append_file(cursor.file,
                    dump_json({{"type", "assistant"}, {"message", {{"id", "reply"}, {"usage", usage}}}}) + "\n");
        read_on("claude", cursor);
    }
    CHECK(cursor.usage.input_tokens == 102);
    CHECK(cursor.usage.output_tokens == 30);
}

} // namespace
} // namespace roost::test
