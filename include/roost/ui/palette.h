#pragma once

// What a terminal with fewer colours or characters shows instead.

#include "roost/ui/style.h"

namespace roost::ui {

/// The nearest of the 240 colours that no theme changes.
int nearest_colour(int red, int green, int blue);

/// The style for a terminal with this many colours; zero under `NO_COLOR`.
Style adapt(Style style, int colours);

/// A look-alike for an ASCII locale.
char to_ascii(char32_t code);

} // namespace roost::ui
