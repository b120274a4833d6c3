#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace roost::ui {

struct Style {
    enum Attribute : std::uint8_t {
        bold = 1,
        dim = 2,
        italic = 4,
        underline = 8,
        reverse = 16,
        selected = 32, ///< the cursor's row; the screen picks what its terminal can show
    };

    std::int16_t foreground = -1; ///< one of 256, or -1 for the terminal's own
    std::int16_t background = -1;
    std::uint8_t attributes = 0;

    constexpr Style with(int more) const {
        return {foreground, background, static_cast<std::uint8_t>(attributes | more)};
    }
    bool operator==(const Style&) const = default;
};

/// Only the terminal's own named colours, so that its theme, dark or light, decides how they look.
namespace ink {
inline constexpr Style plain;
inline constexpr Style strong = plain.with(Style::bold);
inline constexpr Style faint = plain.with(Style::dim);
inline constexpr Style red{1};
inline constexpr Style green{2};
inline constexpr Style yellow{3};
inline constexpr Style blue{4};
inline constexpr Style magenta{5};
inline constexpr Style cyan{6};
inline constexpr Style accent = blue.with(Style::bold);
} // namespace ink

struct Span {
    std::string text;
    Style style;

    bool operator==(const Span&) const = default;
};

using Line = std::vector<Span>;
using Lines = std::vector<Line>;

} // namespace roost::ui
