#include "roost/ui/palette.h"

#include <algorithm>
#include <array>

#include "roost/ui/characters.h"
#include "roost/util/unicode.h"

namespace roost::ui {
namespace {

constexpr int cube_start = 16;
constexpr int greys_start = 232;
constexpr std::array cube_levels{0, 95, 135, 175, 215, 255};

using Rgb = std::array<int, 3>;

Rgb rgb_of(int colour) {
    if (colour >= greys_start) {
        const int grey = 8 + 10 * (colour - greys_start);
        return {grey, grey, grey};
    }
    const int place = colour - cube_start;
    return {cube_levels[place / 36], cube_levels[place / 6 % 6], cube_levels[place % 6]};
}

/// The nearest of the first eight. A grey becomes the terminal's own colour, which is readable on any theme.
std::int16_t basic_colour(std::int16_t colour) {
    if (colour < cube_start) {
        return static_cast<std::int16_t>(colour == 8 ? -1 : colour % 8);
    }
    const Rgb rgb = rgb_of(colour);
    const auto [least, most] = std::ranges::minmax(rgb);
    const auto bit = [&, middle = (least + most) / 2](int index) { return rgb[index] > middle ? 1 << index : 0; };
    return static_cast<std::int16_t>(least == most ? -1 : bit(0) | bit(1) | bit(2));
}

/// The cursor's row brings its own background, so it cannot rely on the theme's colours to stand out from it.
Style on_selection(Style style) {
    constexpr std::array<std::int16_t, 7> pastels{231, 217, 157, 222, 153, 219, 159};
    constexpr std::int16_t slate = 24;
    constexpr std::int16_t mist = 152;
    const bool named = style.foreground > 0 && style.foreground < std::ssize(pastels);
    const bool faint = (style.attributes & Style::dim) != 0;
    return {faint && !named ? mist : pastels[named ? style.foreground : 0], slate,
            static_cast<std::uint8_t>(style.attributes & ~Style::dim)};
}

} // namespace

int nearest_colour(int red, int green, int blue) {
    const auto level = [](int value) { return value < 48 ? 0 : std::max(1, (value - 35) / 40); };
    const auto distance = [&](int colour) {
        const auto [r, g, b] = rgb_of(colour);
        return (r - red) * (r - red) + (g - green) * (g - green) + (b - blue) * (b - blue);
    };
    const int in_cube = cube_start + 36 * level(red) + 6 * level(green) + level(blue);
    const int grey = greys_start + std::clamp((red + green + blue - 9) / 30, 0, 23);
    return distance(grey) < distance(in_cube) ? grey : in_cube;
}

Style adapt(Style style, int colours) {
    if ((style.attributes & Style::selected) != 0) {
        return colours >= 256 ? on_selection(style)
                              : ink::plain.with(Style::reverse | (style.attributes & Style::bold));
    }
    if (colours < 8) {
        return ink::plain.with(style.attributes);
    }
    return colours >= 256 ? style
                          : Style{basic_colour(style.foreground), basic_colour(style.background), style.attributes};
}

char to_ascii(char32_t code) {
    constexpr std::u32string_view shapes = U"─━═│║┃▌▎…·•●○◌◆◇▪✓✗▲±★»›❯▸↑↓←→‘’“”–—";
    constexpr std::string_view likes = "--=||#||~-**o.?z_+x!~^>>>>^v<>''\"\"--";
    static_assert(shapes.size() == likes.size());
    if (code < 0x80) {
        return static_cast<char>(code);
    }
    if (const std::size_t index = shapes.find(code); index != std::string::npos) {
        return likes[index];
    }
    if (code >= U'─' && code <= U'╿') {
        return '+';
    }
    const std::string letter = slug(to_utf8(code), 4);
    return letter.empty() ? '?' : letter[0];
}

} // namespace roost::ui
