#include "roost/ui/characters.h"
#include "roost/ui/coloured.h"
#include "roost/ui/editor.h"
#include "roost/ui/palette.h"
#include "roost/util/format.h"
#include "roost/util/text.h"
#include "roost/util/unicode.h"
#include "support/catch.h"
#include "support/random_text.h"

using namespace roost;
using namespace roost::ui;

namespace {

std::string text_of(const Line& line) {
    std::string text;
    for (const Span& span : line) {
        text += span.text;
    }
    return text;
}

Strings names_of(const std::vector<Input>& inputs) {
    Strings names;
    for (const Input& input : inputs) {
        names.push_back(input.kind >= Input::Kind::click ? formatted("mouse {} {}", input.at.x, input.at.y)
                                                         : input.text);
    }
    return names;
}

Editor typed(std::string_view bytes) {
    Editor editor;
    for (const Input& input : InputDecoder().feed(bytes)) {
        editor.handle(input);
    }
    return editor;
}

} // namespace

TEST_CASE("Colour escapes become styles and carry over to the next line", "[ui]") {
    const Lines lines = parse_coloured("a\x1b[1;31mb\nc\x1b[22;39;48;5;200md\x1b[0m\x1b[4:3;97me\x1b[mf");
    CHECK(lines ==
          Lines{{{"a"}, {"b", ink::red.with(Style::bold)}},
                {{"c", ink::red.with(Style::bold)}, {"d", {-1, 200}}, {"e", {15, -1, Style::underline}}, {"f"}}});
}

TEST_CASE("Truecolour maps to the nearest of 256 colours", "[ui]") {
    CHECK(parse_coloured("\x1b[38;2;255;0;0;1mx")[0][0].style == Style{196, -1, Style::bold});
    CHECK(parse_coloured("\x1b[58;2;1;2;3mx")[0][0].style == Style{});
    CHECK(nearest_colour(215, 119, 87) == 173);
    CHECK(nearest_colour(128, 128, 128) == 244);
    CHECK(nearest_colour(0, 0, 0) == 16);
    CHECK(nearest_colour(255, 255, 255) == 231);
}

TEST_CASE("Any styled text survives being written as escapes and parsed", "[ui]") {
    std::mt19937 random(8);
    for (int round = 0; round < 500; ++round) {
        Line line;
        std::string bytes;
        for (int span = 0; span < 5; ++span) {
            const Style style{std::int16_t(random() % 256), std::int16_t(random() % 256), std::uint8_t(random() % 4)};
            line.push_back({"x" + one_line(test::hostile_text(random), 40), style});
            bytes += formatted("\x1b[0{}{};38;5;{}m\x1b[48;5;{}m{}", (style.attributes & Style::bold) != 0 ? ";1" : "",
                               (style.attributes & Style::dim) != 0 ? ";2" : "", style.foreground, style.background,
                               line.back().text);
        }
        REQUIRE(parse_coloured(bytes) == Lines{line});
    }
}

TEST_CASE("No bytes put a control character or a bad colour on the grid", "[ui]") {
    std::mt19937 random(9);
    for (int round = 0; round < 1000; ++round) {
        const std::string bytes = formatted("{}\x1b[{};{};{}m{}", test::hostile_text(random), 38 + random() % 3 * 10,
                                            random() % 6, random(), test::hostile_text(random));
        Grid grid(1 + int(random() % 20), 8);
        grid.write_lines(grid.area(), fold(parse_coloured(bytes), grid.area().width));
        grid.write(grid.area().row(7), bytes);
        REQUIRE(printable(grid.text()) == grid.text());
        for (const Glyph& glyph : grid.row(0)) {
            REQUIRE((glyph.style.foreground >= -1 && glyph.style.foreground < 256));
        }
    }
}

TEST_CASE("A wider pane has its words wrapped and its rules cut", "[ui]") {
    const Lines lines =
        fold(parse_coloured("────────────────────\n│ hi               │\n  one \x1b[31mtwo three four"), 12);
    REQUIRE(lines.size() == 4);
    CHECK(text_of(lines[2]) == "  one two ");
    CHECK(lines[3] == Line{{"  "}, {"three four", ink::red}});
}

TEST_CASE("A wide character is never drawn by half", "[ui]") {
    Grid grid(5, 3);
    grid.write(grid.area(), "日本語");
    grid.write(grid.area().row(1), "日本");
    grid.write({1, 1, 2, 1}, "xy");
    grid.write(grid.area().row(2), "e\u0301tage!");
    CHECK(grid.text() == "日本\n xy\ne\u0301tage\n");
}

TEST_CASE("Without colours or Unicode the selection and the shapes still show", "[ui]") {
    CHECK(adapt(ink::red.with(Style::selected), 0) == ink::plain.with(Style::reverse));
    CHECK(adapt(ink::accent, 0) == ink::strong);
    CHECK(adapt({196}, 8) == ink::red);
    CHECK(std::string{to_ascii(U'╭'), to_ascii(U'─'), to_ascii(U'é'), to_ascii(U'◆'), to_ascii(U'日')} == "+-e??");
}

TEST_CASE("Keys decode alike however the reads split them", "[ui]") {
    const std::string bytes = "j\x1b[A\x1bOB\r日\x1b[<0;300;7M\x1b[<0;300;7m\x1b[200~a\rq\x1b[201~\x17\x1b"
                              "b\x1bj\xff!";
    const Strings expected{"j", "up", "down", "enter", "日", "mouse 299 6", "a\rq", "ctrl-w", "alt-b", "esc", "j", "!"};
    for (std::size_t size = 1; size <= bytes.size(); ++size) {
        InputDecoder decoder;
        Strings names;
        for (std::size_t start = 0; start < bytes.size(); start += size) {
            append(names, names_of(decoder.feed(bytes.substr(start, size))));
        }
        REQUIRE(names == expected);
    }
}

TEST_CASE("The editor has the keys of readline", "[ui]") {
    CHECK(typed("fix the bug\x17tests").text() == "fix the tests");
    CHECK(typed("world\x01hello \x05!").text() == "hello world!");
    CHECK(typed("one two\x17\x01\x19 ").text() == "two one ");
    CHECK(typed("cafe\u0301日\x7f\x7f").text() == "caf");
    CHECK(typed("ab\x1b\rcd\x1b[AX").text() == "abX\ncd");
    CHECK(typed("\x1b[200~a\r\nb\rc\x1b[31m\td\x1b[201~").text() == "a\nb\nc\td");
}

TEST_CASE("Any keys leave the editor with valid text and its cursor in sight", "[ui]") {
    const Strings keys{"\x7f", "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x17",
                       "\x0b", "\x15",   "\x19",   "\x04",   "日",     "\u0301"};
    std::mt19937 random(10);
    for (int round = 0; round < 200; ++round) {
        Editor editor;
        editor.set_text(test::hostile_text(random));
        for (int step = 0; step < 20; ++step) {
            editor.handle(InputDecoder().feed(keys[random() % keys.size()]).at(0));
            Grid grid(9, 3);
            editor.draw(grid, grid.area());
            REQUIRE((is_utf8(editor.text()) && grid.area().holds(grid.cursor.value())));
        }
    }
}
