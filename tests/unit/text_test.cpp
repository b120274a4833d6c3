#include <random>

#include "roost/util/error.h"
#include "roost/util/unicode.h"
#include "support/catch.h"
#include "support/random_text.h"
#include "support/sandbox.h"

namespace roost::test {

TEST_CASE("any word survives shell quoting") {
    std::mt19937 random(1);
    Strings words;
    for (int i = 0; i < 300; ++i) {
        words.push_back(hostile_text(random));
    }
    const Outcome outcome = run({.argv = {"/bin/sh", "-c", "printf '%s\\0' " + shell_line(words)}});
    CHECK(split(outcome.out, '\0') == words);
}

TEST_CASE("printable text holds no control character, and one line fits its width") {
    std::mt19937 random(2);
    for (int i = 0; i < 2000; ++i) {
        const std::string text = hostile_text(random);
        const std::string safe = printable(text);
        REQUIRE(is_utf8(safe));
        REQUIRE(std::ranges::none_of(
            safe, [](unsigned char c) { return (c < 0x20 && c != '\n' && c != '\t') || c == 0x7f; }));
        REQUIRE(printable(safe) == safe);
        REQUIRE(display_width(one_line(text, i % 20)) <= static_cast<std::size_t>(i % 20));
    }
    CHECK(printable("a\x1b[31mb\x1b]0;title\ac\x1b]8;;x\x1b\\d\r\xc2\x9b") == "abcd");
    CHECK(one_line("  日本語の\n\ttext ", 20) == "日本語の text");
    CHECK(one_line("日本語の", 6) == "日本…");
}

TEST_CASE("slugs keep whole words") {
    CHECK(slug("Fix the Café's login, now!", 40) == "fix-the-cafes-login-now");
    CHECK(slug("fix the login page", 15) == "fix-the-login");
    CHECK(slug("aaaaaaaaaa", 4) == "aaaa");
    CHECK(slug("--- 日本語", 20).empty());
}

TEST_CASE("a slip gets a suggestion, and a different word gets none") {
    CHECK(did_you_mean("swepe", {"stop", "sweep"}) == "Did you mean sweep?");
    CHECK(did_you_mean("banana", {"stop", "sweep"}).empty());
}

TEST_CASE("times survive their text form") {
    CHECK(format_time(1798913524120) == "2027-01-02T18:12:04.120Z");
    CHECK(parse_time("2027-01-02T18:12:04.120Z") == 1798913524120);
    CHECK(parse_time("soon") == 0);
}

TEST_CASE("deeply nested JSON is refused") {
    CHECK_THROWS_WITH(parse_json(std::string(100000, '['), "it"), "it nests too deeply");
    CHECK(parse_json("[\"\\\"" + std::string(300, '[') + "\"]", "it").size() == 1);
}

TEST_CASE("a child's input and output may both be large, and a timeout ends it") {
    const std::string input(3 << 20, 'x');
    CHECK(run({.argv = {"cat"}, .input = input}).out == input);
    CHECK(run({.argv = {"sleep", "100"}, .timeout = 20ms}).timed_out);
    CHECK_THROWS_WITH(run({.argv = {"no-such-program"}}), has("not on PATH"));
}

} // namespace roost::test
