#include "roost/remote/terminal_filter.h"
#include "roost/remote/wire.h"
#include "roost/util/text.h"
#include "roost/util/unicode.h"
#include "support/catch.h"
#include "support/random_text.h"

using namespace roost;
using namespace roost::test;

namespace {

template <class Take>
void in_random_chunks(std::string_view text, std::mt19937& random, Take take) {
    while (!text.empty()) {
        const std::string_view chunk = text.substr(0, 1 + random() % 9);
        take(chunk);
        text.remove_prefix(chunk.size());
    }
}

std::string filtered(std::string_view text, std::mt19937& random, bool colours = true) {
    remote::TerminalFilter filter(colours);
    std::string shown;
    in_random_chunks(text, random, [&](std::string_view chunk) { shown += filter.pass(chunk); });
    return shown + filter.finish();
}

} // namespace

TEST_CASE("Frames are found among any noise however the bytes are cut", "[remote]") {
    std::mt19937 random(1);
    Strings sent;
    std::string stream;
    for (int count = 0; count < 300; ++count) {
        sent.push_back(hostile_text(random));
        stream += hostile_text(random) + remote::encode_frame({{"out", to_hex(sent.back())}});
    }
    remote::FrameReader reader;
    in_random_chunks(stream, random, [&](std::string_view chunk) { reader.feed(chunk); });
    Strings received;
    while (const auto frame = reader.next()) {
        received.push_back(from_hex(string_at(*frame, "out")));
    }
    CHECK(received == sent);
}

TEST_CASE("A host's colours and progress lines survive however the bytes are cut", "[remote]") {
    std::mt19937 random(2);
    const std::string text = "\x1b[2m日本語 é\x1b[0m\r\x1b[K\x1b[1;31m🙂\x1b[0m\n";
    for (int round = 0; round < 100; ++round) {
        REQUIRE(filtered(text, random) == text);
        REQUIRE(filtered(text, random, false) == "日本語 é\r\x1b[K🙂\n");
    }
    CHECK(filtered("\x1b[31mleft on", random) == "\x1b[31mleft on\x1b[0m");
}

TEST_CASE("No other control sequence of a host reaches the terminal", "[remote]") {
    std::mt19937 random(3);
    for (int round = 0; round < 3000; ++round) {
        const std::string text = hostile_text(random) + "\x1b]52;c;eA==\a\x1b[>4;2m\xc2\x9b" + hostile_text(random);
        const std::string shown = replace_all(replace_all(filtered(text, random, false), "\x1b[K", ""), "\r", "");
        REQUIRE(shown == printable(shown));
    }
}
